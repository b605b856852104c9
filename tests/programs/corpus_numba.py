"""Numba programs with a race and its fix: corpus_numba.py [fixed] NAME...."""

import sys

import numpy
from numba import cuda

FIXED = sys.argv[1] == "fixed"
COUNT = 1 << 20
STREAM = cuda.stream()


@cuda.jit
def develop(image, value):
    cuda.nanosleep(100_000)
    image[cuda.grid(1)] = value


def sync_if_fixed():
    if FIXED:
        STREAM.synchronize()


def camera():
    image = cuda.mapped_array(COUNT, numpy.int32)
    for number in range(1, 5):
        develop[COUNT // 256, 256, STREAM](image, number)  # camera by
        sync_if_fixed()
        last = image[-1]  # camera
        assert last == number or not FIXED


def download():
    image, host = cuda.device_array(COUNT, numpy.int32), cuda.pinned_array(COUNT, numpy.int32)
    for number in range(1, 5):
        develop[COUNT // 256, 256, STREAM](image, number)
        image.copy_to_host(host, stream=STREAM)  # download by
        sync_if_fixed()
        last = host[-1]  # download
        assert last == number or not FIXED


for name in sys.argv[1 + FIXED :]:
    globals()[name]()
    STREAM.synchronize()
print("ran to its end")
