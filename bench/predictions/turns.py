"""How a Python loop takes the turns that accuracy.py gives it.

A loop is a generator that is given the changes to make, and yields after each frame.
"""

import os
import sys
import time
from typing import Callable, Dict, Iterator, Set

Frames = Iterator[None]
Loop = Callable[[Set[str]], Frames]

UNTIMED_FRAMES = 2  # An overlapped loop is steady after these.


def passes(changes: Set[str]) -> int:
    """A loop does its GPU work twice, so that `faster-gpu` can halve it exactly."""
    return 1 if "faster-gpu" in changes else 2


def mean_frame_us(frames: Frames, seconds: float) -> float:
    start = time.perf_counter()
    for timed, _ in enumerate(frames, 1 - UNTIMED_FRAMES):
        now = time.perf_counter()
        if timed <= 0:
            start = now
        elif now - start >= seconds:
            break
    return (now - start) / timed * 1e6


def take_turns(loops: Dict[str, Loop], wait_for_gpu: Callable[[], None]) -> None:
    """The arguments are a loop and its variants. Each line of input is VARIANT SECONDS CORE."""
    variants = {name: loops[sys.argv[1]](set(name.split("+"))) for name in sys.argv[2:]}
    for frames in variants.values():
        for _ in range(2):
            mean_frame_us(frames, 0)
            wait_for_gpu()
    print("ready", flush=True)
    for line in sys.stdin:
        name, seconds, core = line.split()
        os.sched_setaffinity(0, {int(core)})
        frame_us = mean_frame_us(variants[name], float(seconds))
        wait_for_gpu()
        print(frame_us, flush=True)
    os._exit(0)  # A framework takes a second to unload.
