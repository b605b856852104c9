"""CuPy programs with a race and its fix: corpus_cupy.py [fixed] NAME...."""

import socket
import sys

import cupy
import cupyx
import numpy

FIXED = sys.argv[1] == "fixed"
COUNT = 1 << 20
STREAM = cupy.cuda.Stream(non_blocking=True)
YUV_TO_RGB = cupy.RawKernel(
    """extern "C" __global__ void YUVToRGB(int* image, int value) {
      for (long long start = clock64(); clock64() - start < 20000;) {}
      image[blockIdx.x * blockDim.x + threadIdx.x] = value;
    }""",
    "YUVToRGB",
)
GRID = (COUNT // 256,), (256,)


def sync_if_fixed():
    if FIXED:
        STREAM.synchronize()


def camera():
    a = cupyx.zeros_pinned(COUNT, numpy.int32)
    for number in range(1, 5):
        YUV_TO_RGB(*GRID, (numpy.uint64(a.ctypes.data), numpy.int32(number)))  # camera by
        sync_if_fixed()
        b = a.copy()  # camera
        assert b[-1] == number or not FIXED


def udp():
    mask = cupyx.empty_pinned(COUNT, numpy.uint8)
    with socket.socket(type=socket.SOCK_DGRAM) as own:
        own.bind(("127.0.0.1", 0))
        for number in range(1, 5):
            cupy.full(COUNT, number, numpy.uint8).get(out=mask, blocking=False)  # udp by
            sync_if_fixed()
            own.sendto(mask[:1400], own.getsockname())  # udp
            assert own.recv(1400)[-1] == number or not FIXED


def upload():
    staging, image = cupyx.zeros_pinned(COUNT, numpy.int32), cupy.empty(COUNT, numpy.int32)
    for number in range(1, 5):
        image.set(staging)  # upload by
        sync_if_fixed()
        staging.fill(number)  # upload


for name in sys.argv[1 + FIXED :]:
    with STREAM:
        globals()[name]()
    STREAM.synchronize()
print("ran to its end")
