"""CuPy loops that time their own lines: frames_cupy.py NAME."""

import sys
import threading
import time

import cupy
import numpy as np
from stopwatch import Stopwatch

VALUES = np.random.default_rng(0).random(1 << 19, dtype=np.float32)
SPIN = cupy.RawKernel(
    'extern "C" __global__ void spin() { for (long t = clock64(); clock64() - t < 2000000;); }',
    "spin",
)


def stopwatch():
    stream = cupy.cuda.get_current_stream()
    return Stopwatch(stream.record, cupy.cuda.get_elapsed_time, lambda: SPIN((1,), (1,), ()))


def timed_filter():
    matrix, watch = cupy.ones((4096, 4096), dtype=cupy.float32), stopwatch()
    for _ in watch.frames(250):
        row = np.sort(VALUES)[:4096]
        watch.lap()
        matrix[0].set(row)
        watch.lap()
        watch.launching()
        product = matrix @ matrix
        watch.lap()
        on_host = product[:512].get()
        watch.lap()
        np.sqrt(on_host).argmax(axis=0)
        watch.lap()


def timed_overlap():
    matrix, watch = cupy.ones((4096, 4096), dtype=cupy.float32), stopwatch()
    for _ in watch.frames(250):
        watch.launching()
        product = matrix @ matrix @ matrix
        watch.lap()
        sum(range(100000))
        watch.lap()
        watch.launching()
        product = product @ matrix
        watch.lap()
        float(product[0, 0])
        watch.lap()


def watch_camera(period, frames):
    with cupy.cuda.Stream(non_blocking=True) as stream:
        matrix, watch = cupy.ones((4096, 4096), dtype=cupy.float32), stopwatch()
        for _ in watch.frames(frames):
            time.sleep(period - time.monotonic() % period)
            watch.lap()
            np.sort(VALUES)
            watch.lap()
            matrix @ matrix
            watch.lap()
            stream.synchronize()
            watch.lap()


def timed_cameras():
    second = threading.Thread(target=watch_camera, args=(1 / 25, 75))
    second.start()
    watch_camera(1 / 60, 180)
    second.join()


globals()[sys.argv[1].replace("-", "_")]()
