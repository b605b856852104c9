"""Small CuPy programs with one cause planted in each: planted_cupy.py NAME [control]."""

import sys

import cupy
import cupyx
import numpy

NAME = sys.argv[1]
PLANTED = len(sys.argv) == 2


def pageable_copy():
    logits = cupy.ones(4_250_000, dtype=cupy.float32)
    target = (numpy.empty if PLANTED else cupyx.empty_pinned)(logits.shape, logits.dtype)
    for _ in range(20):
        logits += 1
        logits.get(out=target, blocking=True)  # pageable-copy


def cpu_bound():
    logits = cupy.ones((19, 32, 64), dtype=cupy.float32)
    for _ in range(20):
        logits += 1
        if PLANTED:
            small = logits.get()  # cpu-bound
            small.repeat(8, axis=1).repeat(8, axis=2).argmax(axis=0)  # computes
        else:
            logits.repeat(8, axis=1).repeat(8, axis=2).argmax(axis=0).astype(cupy.uint8).get()


def launch_bound():
    values = cupy.ones(64, dtype=cupy.float32)
    for _ in range(14):
        for _ in range(100 if PLANTED else 1):
            values += 1
        cupy.cuda.get_current_stream().synchronize()


{"pageable-copy": pageable_copy, "cpu-bound": cpu_bound, "launch-bound": launch_bound}[NAME]()
