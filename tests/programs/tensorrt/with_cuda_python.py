"""The loop of TensorRT's newer samples: with_cuda_python.py ENGINE MODE.

`pageable` and `graph` print the mean microseconds of the download by a CPU timer, and of the engine
by events. `racy` has three races, and `fixed` has none.
"""

import ctypes
import sys
import time

import engines
import numpy as np
from cuda.bindings import runtime as cudart

MODE = sys.argv[2]
TO_HOST = cudart.cudaMemcpyKind.cudaMemcpyDeviceToHost
IMAGE_BYTES, LOGITS_BYTES = (4 * int(np.prod(shape)) for shape in (engines.IMAGE, engines.LOGITS))


def checked(result):
    assert result[0] == cudart.cudaError_t.cudaSuccess, result[0]
    return result[-1]


def pinned_logits(flags):
    address = checked(cudart.cudaHostAlloc(LOGITS_BYTES, flags))
    return np.ctypeslib.as_array(
        ctypes.cast(address, ctypes.POINTER(ctypes.c_float)), engines.LOGITS
    )


engine, context = engines.load(sys.argv[1])
stream = checked(cudart.cudaStreamCreateWithFlags(cudart.cudaStreamNonBlocking))
device_image = checked(cudart.cudaMalloc(IMAGE_BYTES))
device_logits = checked(cudart.cudaMalloc(LOGITS_BYTES))
context.set_tensor_address("image", device_image)
context.set_tensor_address("logits", device_logits)


def captured(download_to=None):
    context.execute_async_v3(stream)
    checked(cudart.cudaStreamSynchronize(stream))
    mode = cudart.cudaStreamCaptureMode.cudaStreamCaptureModeGlobal
    checked(cudart.cudaStreamBeginCapture(stream, mode))
    context.execute_async_v3(stream)  # captured engine
    if download_to is not None:
        cudart.cudaMemcpyAsync(download_to, device_logits, LOGITS_BYTES, TO_HOST, stream)
    return checked(cudart.cudaGraphInstantiate(checked(cudart.cudaStreamEndCapture(stream)), 0))


def timed():
    graph = captured() if MODE == "graph" else None
    start, end = checked(cudart.cudaEventCreate()), checked(cudart.cudaEventCreate())
    logits, times = np.zeros(engines.LOGITS, np.float32), []
    for _ in range(60):
        cudart.cudaEventRecord(start, stream)
        if graph:
            cudart.cudaGraphLaunch(graph, stream)  # replay
        else:
            context.execute_async_v3(stream)  # engine
        cudart.cudaEventRecord(end, stream)
        before = time.perf_counter()
        cudart.cudaMemcpyAsync(logits, device_logits, LOGITS_BYTES, TO_HOST, stream)  # copy
        took = 1e6 * (time.perf_counter() - before)
        times.append((took, 1e3 * checked(cudart.cudaEventElapsedTime(start, end))))
    print(*np.mean(times[5:], axis=0))


def frames():
    """Each frame has another picture, and so other logits."""
    for number in range(1, 7):
        cudart.cudaMemsetAsync(device_image, 56 + number, IMAGE_BYTES * number // 7, stream)
        yield number
        checked(cudart.cudaDeviceSynchronize())


def sync_if_fixed():
    if MODE == "fixed":
        cudart.cudaStreamSynchronize(stream)


def download_in_another_stream():
    logits = pinned_logits(cudart.cudaHostAllocDefault)
    other = checked(cudart.cudaStreamCreateWithFlags(cudart.cudaStreamNonBlocking))
    for _ in frames():
        context.execute_async_v3(stream)  # other-stream by
        sync_if_fixed()
        cudart.cudaMemcpyAsync(logits, device_logits, LOGITS_BYTES, TO_HOST, other)  # other-stream


def replayed_download():
    logits = pinned_logits(cudart.cudaHostAllocDefault)
    graph = captured(download_to=logits)
    for _ in frames():
        cudart.cudaGraphLaunch(graph, stream)  # graph by
        sync_if_fixed()
        logits[0, :, 0, 0].argmax()  # graph


def mapped_output():
    logits = pinned_logits(cudart.cudaHostAllocMapped)
    context.set_tensor_address("logits", logits.ctypes.data)
    for _ in frames():
        context.execute_async_v3(stream)  # mapped by
        sync_if_fixed()
        logits[0].argmax(0)  # mapped


if MODE in ("pageable", "graph"):
    timed()
else:
    download_in_another_stream()
    replayed_download()
    mapped_output()
