"""The loop of TensorRT's older samples: with_pycuda.py ENGINE pageable | racy | fixed.

It prints the mean microseconds of its download by a CPU timer, and of the engine by events.
"""

import sys
import time

import engines
import numpy as np
import pycuda.autoinit  # noqa: F401
import pycuda.driver as cuda

MODE = sys.argv[2]
engine, context = engines.load(sys.argv[1])
stream = cuda.Stream()
image = cuda.pagelocked_zeros(engines.IMAGE, np.float32)
logits = (np.zeros if MODE == "pageable" else cuda.pagelocked_zeros)(engines.LOGITS, np.float32)
device_image, device_logits = cuda.mem_alloc(image.nbytes), cuda.mem_alloc(logits.nbytes)
context.set_tensor_address("image", int(device_image))
context.set_tensor_address("logits", int(device_logits))


def timed():
    start, end, times = cuda.Event(), cuda.Event(), []
    cuda.memcpy_htod_async(device_image, image, stream)
    for _ in range(60):
        start.record(stream)
        context.execute_async_v3(stream.handle)  # engine
        end.record(stream)
        before = time.perf_counter()
        cuda.memcpy_dtoh_async(logits, device_logits, stream)  # copy
        times.append((1e6 * (time.perf_counter() - before), 1e3 * end.time_since(start)))
    print(*np.mean(times[5:], axis=0))


def racy():
    for frame in range(1, 7):
        cuda.memcpy_htod_async(device_image, image, stream)  # upload by
        context.execute_async_v3(stream.handle)
        cuda.memcpy_dtoh_async(logits, device_logits, stream)  # download by
        if MODE == "fixed":
            stream.synchronize()
        image[0, 0, -1] = frame  # upload
        logits[0, :, -1, -1].argmax()  # download
        stream.synchronize()


timed() if MODE == "pageable" else racy()
context = engine = None  # freed while PyCUDA's context is still there
