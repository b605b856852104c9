"""Loops in TensorRT for RTX, with PyTorch's buffers, for accuracy.py."""

import functools
from typing import Any, Callable, Set, Tuple

import numpy as np
import tensorrt_rtx_bindings as trt
import torch
from onnx import TensorProto, helper, numpy_helper
from torch_changes import Upload, captured, downloader
from turns import Frames, passes, take_turns

LOG = trt.Logger(trt.Logger.ERROR)
RUNTIME = trt.Runtime(LOG)
Shape = Tuple[int, ...]


def onnx_model(shape: Shape, widths: Shape, halvings: int) -> bytes:
    """Convolutions, of which the first few halve the image."""
    nodes, weights = [], []
    for i, (a, b) in enumerate(zip((shape[1], *widths), widths)):
        values = np.random.default_rng(i).standard_normal((b, a, 3, 3)) * (2 / (9 * a)) ** 0.5
        weights.append(numpy_helper.from_array(values.astype("f4"), f"w{i}"))
        strides = [2 if i < halvings else 1] * 2
        nodes += [
            helper.make_node("Conv", [f"x{i}", f"w{i}"], [f"c{i}"], pads=[1] * 4, strides=strides),
            helper.make_node("Relu", [f"c{i}"], [f"x{i + 1}"]),
        ]
    result = (1, widths[-1], shape[2] >> halvings, shape[3] >> halvings)
    ends = [
        [helper.make_tensor_value_info(name, TensorProto.FLOAT, extents)]
        for name, extents in [("x0", shape), (f"x{len(widths)}", result)]
    ]
    graph = helper.make_graph(nodes, "net", *ends, weights)
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    return bytes(model.SerializeToString())


@functools.lru_cache(None)
def context_for(shape: Shape, widths: Shape, halvings: int) -> Tuple[Any, Any]:
    builder = trt.Builder(LOG)
    network, config = builder.create_network(0), builder.create_builder_config()
    parser = trt.OnnxParser(network, LOG)
    assert parser.parse(onnx_model(shape, widths, halvings)), parser.get_error(0)
    config.num_compute_capabilities = 1
    config.set_compute_capability(trt.ComputeCapability.CURRENT, 0)
    plan = bytes(builder.build_serialized_network(network, config))
    engine = RUNTIME.deserialize_cuda_engine(plan)
    return engine, engine.create_execution_context()


def network_on(frame: Any, widths: Shape, halvings: int) -> Callable[[], Any]:
    engine, context = context_for(tuple(frame.shape), widths, halvings)
    names = [engine.get_tensor_name(i) for i in range(2)]
    result = torch.zeros(tuple(engine.get_tensor_shape(names[1])), device="cuda")

    def infer() -> Any:
        context.set_tensor_address(names[0], frame.data_ptr())
        context.set_tensor_address(names[1], result.data_ptr())
        context.execute_async_v3(torch.cuda.current_stream().cuda_stream)
        return result

    return infer


def engine(changes: Set[str]) -> Frames:
    """A large network and a small mask, so the download is nearly all wait."""
    upload, download = Upload((1, 3, 256, 512), torch.float32, changes), downloader(changes)
    infer = network_on(upload.on_gpu, (256,) * 6 + (8,), 0)

    def mask_of_frame() -> Any:
        for _ in range(passes(changes)):
            mask = infer().argmax(1).byte()
        return mask

    run = captured(mask_of_frame, changes)
    while True:
        upload()
        mask = download(run())
        if "faster-line" not in changes:
            np.bincount(np.tile(mask.ravel(), 4))
        yield


def cascade(changes: Set[str]) -> Frames:
    """Two engines. The CPU waits for the first, and only then updates its tracks."""
    upload, download = Upload((1, 3, 720, 1280), torch.float32, changes), downloader(changes)
    coarse = network_on(upload.on_gpu, (64, 128, 256, 256, 256, 3), 2)
    fine = network_on(coarse(), (256, 256, 256, 2), 0)
    tracks = np.random.default_rng(0).random((400, 4))

    def repeated(infer: Callable[[], Any]) -> Any:
        for _ in range(passes(changes)):
            result = infer()
        return result

    first = captured(lambda: repeated(coarse), changes)
    second = captured(lambda: repeated(fine), changes)
    while True:
        upload()
        first()
        if "drop-sync" not in changes:
            torch.cuda.current_stream().synchronize()
        if "faster-line" not in changes:
            np.abs(tracks[:, None] - tracks[None]).min()
        scores = second()
        download(scores.mul(255).byte() if "narrower-result" in changes else scores).max()
        yield


torch.set_num_threads(1)
with torch.cuda.stream(torch.cuda.Stream()):
    take_turns({"engine": engine, "cascade": cascade}, torch.cuda.synchronize)
