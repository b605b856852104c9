"""Small Numba programs with one cause planted in each: planted_numba.py NAME [control]."""

import sys

import numpy
from numba import cuda

NAME = sys.argv[1]
PLANTED = len(sys.argv) == 2


@cuda.jit
def smooth(image, steps):
    i = cuda.grid(1)
    value = image[i]
    for _ in range(steps):
        value = value * 0.999 + 0.5
    image[i] = value


def wait_billed_to_copy():
    image, host = cuda.to_device(numpy.zeros(256)), cuda.pinned_array(256)
    for _ in range(20):
        smooth[1, 256](image, 1_000_000)
        if not PLANTED:
            cuda.default_stream().synchronize()
        image.copy_to_host(host)  # wait-billed-to-copy


def pageable_copy():
    image = cuda.to_device(numpy.zeros(2_125_000))
    host = (numpy.empty if PLANTED else cuda.pinned_array)(image.shape)
    for _ in range(20):
        smooth[1, 256](image, 1)
        image.copy_to_host(host)  # pageable-copy


{"wait-billed-to-copy": wait_billed_to_copy, "pageable-copy": pageable_copy}[NAME]()
