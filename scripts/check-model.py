#!/usr/bin/env python3
"""Exports a network, builds its engine, and checks `bench --model`'s mask against the framework's.

The network is torchvision's LR-ASPP or SSDlite with seeded weights, or an ONNX file with one input
and one output, which ONNX Runtime then runs. SSDlite has no mask, so it is only built and benched.
Needs a GPU, TensorRT 10 or TensorRT for RTX, Pillow, and torchvision or onnxruntime.
"""

import argparse
import importlib
import importlib.util
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

SIZES = {"lraspp": (2048, 1024), "ssdlite": (320, 320)}
ONNX_SIZE = (1280, 736)
LEAST_AGREEMENT = 0.99  # TensorRT rounds otherwise, which flips near-ties
# The first colours of --save-mask, which are Cityscapes'.
COLOURS = bytes.fromhex(
    "804080 f423e8 464646 66669c be9999 999999 faaa1e dcdc00 6b8e23 98fb98 4682b4 dc143c ff0000 "
    "00008e 000046 003c64 005064 0000e6 770b20"
)


def export(name: str, frame: Any, path: Path) -> Any:
    """Returns PyTorch's mask, if the network has one."""
    import torch
    import torchvision

    torch.manual_seed(1)
    nothing_fetched = {"weights": None, "weights_backbone": None}
    if name == "lraspp":
        whole = torchvision.models.segmentation.lraspp_mobilenet_v3_large(
            num_classes=19, **nothing_fetched
        )
        whole.forward = lambda image: whole.classifier(whole.backbone(image))
        outputs = ["logits"]
    else:
        whole = torchvision.models.detection.ssdlite320_mobilenet_v3_large(**nothing_fetched)

        def detect(image: Any) -> Any:
            heads = whole.head(list(whole.backbone(image).values()))
            scores, labels = heads["cls_logits"].softmax(-1).max(-1)
            return heads["bbox_regression"], heads["cls_logits"].half(), scores, labels

        whole.forward = detect
        outputs = ["boxes", "class_logits", "scores", "labels"]
    image = torch.from_numpy(frame)
    torch.set_grad_enabled(False)
    for layer in whole.modules():  # batch norm learns the picture, which keeps features alive
        layer.momentum = 1.0
    whole.train()(torch.cat([image, image.flip(3)]))
    torch.onnx.export(
        whole.eval(), (image,), path, input_names=["image"], output_names=outputs, dynamo=False
    )
    if name != "lraspp":
        return None
    scores = torch.nn.functional.interpolate(
        whole(image), size=frame.shape[2:], mode="bilinear", align_corners=True
    )
    return scores[0].argmax(0).numpy()


def onnx_runtime_mask(path: Path, frame: Any) -> Any:
    import onnxruntime

    session = onnxruntime.InferenceSession(path, providers=["CPUExecutionProvider"])
    scores = session.run(None, {session.get_inputs()[0].name: frame})[0][0]
    if scores.shape[1:] != frame.shape[2:]:
        sys.exit("this check needs an output of the picture's size")
    return scores.argmax(0) if len(scores) > 1 else scores[0] > 0.5


def build(onnx: Path, shape: Any, engine: Path) -> None:
    modules = ["tensorrt", "tensorrt_rtx", "tensorrt_rtx_bindings"]
    trt = importlib.import_module(next(filter(importlib.util.find_spec, modules)))
    logger = trt.Logger(trt.Logger.ERROR)
    builder = trt.Builder(logger)
    network, config = builder.create_network(0), builder.create_builder_config()
    config.clear_flag(trt.BuilderFlag.TF32)  # the frameworks run in float32 here
    parser = trt.OnnxParser(network, logger)
    if not parser.parse(onnx.read_bytes()):
        sys.exit(str(parser.get_error(0)))
    profile = builder.create_optimization_profile()
    least = (1, 3, 64, 64) if -1 in list(network.get_input(0).shape)[2:] else shape
    profile.set_shape(network.get_input(0).name, least, shape, shape)
    config.add_optimization_profile(profile)
    if hasattr(trt, "ComputeCapability"):
        config.num_compute_capabilities = 1
        config.set_compute_capability(trt.ComputeCapability.CURRENT, 0)
    engine.write_bytes(builder.build_serialized_network(network, config))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="the jetson-xfer to check")
    parser.add_argument("network", help="lraspp, ssdlite or FILE.onnx")
    parser.add_argument("photograph", type=Path)
    parser.add_argument("folder", type=Path, help="where the engine, picture and mask are left")
    parser.add_argument("options", nargs=argparse.REMAINDER, help="for bench")
    arguments = parser.parse_args()

    stem = arguments.folder / Path(arguments.network).stem
    engine, picture, saved = (Path(f"{stem}{end}") for end in (".engine", ".png", "-mask.png"))
    size = SIZES.get(arguments.network, ONNX_SIZE)
    Image.open(arguments.photograph).convert("RGB").resize(size).save(picture)
    frame = np.array(Image.open(picture)).transpose(2, 0, 1)[None].astype("f4", order="C") / 255
    if arguments.network in SIZES:
        onnx = Path(f"{stem}.onnx")
        expected = export(arguments.network, frame, onnx)
    else:
        onnx = Path(arguments.network)
        expected = onnx_runtime_mask(onnx, frame)
    build(onnx, frame.shape, engine)

    command = [arguments.program.resolve(), "bench", "--runs=1", "--seconds=0.1", "--model", engine]
    command += ["--image", picture, "--shape", "x".join(map(str, frame.shape))]
    command += ["--python", sys.executable, *arguments.options]
    subprocess.run(command + ([] if expected is None else ["--save-mask", saved]), check=True)
    if expected is None:
        return 0
    colours = np.frombuffer(COLOURS, np.uint8).reshape(-1, 3)[expected.astype(int)]
    same = (np.array(Image.open(saved)) == colours).all(-1)
    counts = np.bincount(expected.ravel())
    print(
        f"{(~same).sum()} of {same.size} pixels differ from the framework's mask, which has "
        f"{np.count_nonzero(counts)} classes and {same.size - counts.max()} pixels outside the "
        "commonest"
    )
    # A mask of the commonest class alone must not pass.
    return int(same.mean() < LEAST_AGREEMENT or (~same).sum() > (same.size - counts.max()) / 10)


if __name__ == "__main__":
    sys.exit(main())
