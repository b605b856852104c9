"""How a Python loop takes the turns that accuracy.py gives it.

A loop is a generator that is given the changes to make, and yields after each frame.
"""

import os
import sys
import time
from typing import Callable, Dict, Iterator, Set, Tuple

Frames = Iterator[None]
Loop = Callable[[Set[str]], Frames]

UNTIMED_FRAMES = 2  # An overlapped loop is steady after these.


def passes(changes: Set[str]) -> int:
    """A loop does its GPU work twice, so that `faster-gpu` can halve it exactly."""
    return 1 if "faster-gpu" in changes else 2


def yardstick_us() -> float:
    """The same work each time, which shows how fast the host is. The first pass warms it up."""
    for _ in range(2):
        start = time.perf_counter()
        for _ in range(200):
            pass
    return (time.perf_counter() - start) * 1e6


def run_turn(frames: Frames, seconds: float) -> Tuple[float, float]:
    """Returns the mean frame and the mean yardstick."""
    start, yardsticks_us = time.perf_counter(), []
    for timed, _ in enumerate(frames, 1 - UNTIMED_FRAMES):
        yardsticks_us.append(yardstick_us())
        now = time.perf_counter()
        if timed <= 0:
            start = now
        elif now - start >= seconds:
            break
    longest_us = 2.5 * min(yardsticks_us)  # A longer one was interrupted.
    yardsticks_us = [min(us, longest_us) for us in yardsticks_us[UNTIMED_FRAMES - 1 :]]
    return (now - start) / timed * 1e6, sum(yardsticks_us) / len(yardsticks_us)


def take_turns(loops: Dict[str, Loop], wait_for_gpu: Callable[[], None]) -> None:
    """The arguments are a loop and its variants. Each line of input is VARIANT SECONDS CORE."""
    variants = {name: loops[sys.argv[1]](set(name.split("+"))) for name in sys.argv[2:]}
    for frames in variants.values():
        for _ in range(2):
            run_turn(frames, 0)
            wait_for_gpu()
    print("ready", flush=True)
    for line in sys.stdin:
        name, seconds, core = line.split()
        os.sched_setaffinity(0, {int(core)})
        times_us = run_turn(variants[name], float(seconds))
        wait_for_gpu()
        print(*times_us, flush=True)
    os._exit(0)  # A framework takes a second to unload.
