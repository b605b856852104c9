"""Loops in CuPy, for accuracy.py."""

from typing import Any, Callable, Set

import cupy as cp
from turns import Frames, take_turns

STREAM = cp.cuda.Stream(non_blocking=True)


def captured(work: Callable[[], Any], changes: Set[str]) -> Callable[[], Any]:
    if "graph" not in changes:
        return work
    work()
    STREAM.begin_capture()
    result = work()
    graph = STREAM.end_capture()

    def replay() -> Any:
        graph.launch(STREAM)
        return result

    return replay


def track(changes: Set[str]) -> Frames:
    """Many small updates of some tracks, whose scores are then read one at a time."""
    state, step = cp.ones(1 << 18, cp.float32), cp.ones(1 << 18, cp.float32)

    def update() -> None:
        for _ in range(40):
            cp.multiply(state, 0.5, out=state)
            cp.add(state, step, out=state)

    run = captured(update, changes)
    while True:
        run()
        if "batch-copies" in changes:
            scores = state[:30].get().tolist()
        else:
            scores = [float(state[i]) for i in range(30)]
        max(scores)
        yield


with STREAM:
    take_turns({"track": track}, STREAM.synchronize)
