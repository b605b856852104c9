"""Loops in CuPy, for accuracy.py."""

from typing import Any, Callable, List, Set, Tuple

import cupy as cp
import cupyx
import numpy as np
from turns import Frames, passes, take_turns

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


def downloader(changes: Set[str]) -> Callable[[List[Any]], List[Any]]:
    slots: List[Tuple[List[Any], Any]] = []

    def pageable(results: List[Any]) -> List[Any]:
        return [result.get() for result in results]

    def pinned(results: List[Any]) -> List[Any]:
        while len(slots) < 2:
            hosts = [cupyx.zeros_pinned(result.shape, result.dtype) for result in results]
            slots.append((hosts, cp.cuda.Event(disable_timing=True)))
        for result, host in zip(results, slots[0][0]):
            result.get(out=host, blocking="overlap" not in changes)
        if "overlap" in changes:
            slots[0][1].record()
            slots.reverse()
            slots[0][1].synchronize()
        return slots[0][0]

    return pinned if changes & {"overlap", "pin-download"} else pageable


def track(changes: Set[str]) -> Frames:
    """Many small updates of some tracks, whose scores are then read one at a time."""
    state, step = cp.ones(1 << 18, cp.float32), cp.ones(1 << 18, cp.float32)

    def update() -> None:
        for _ in range(40):
            cp.multiply(state, 0.5, out=state)
            cp.add(state, step, out=state)

    run, download = captured(update, changes), downloader(changes)
    scores = [state[:30]] if "batch-copies" in changes else [state[i : i + 1] for i in range(30)]
    while True:
        run()
        download(scores)[0].max()
        yield


def denoise(changes: Set[str]) -> Frames:
    """A filter of the user's own, between NumPy's work on the way in and on the way out."""
    smooth = cp.ElementwiseKernel(
        "raw uint8 image, int32 taps",
        "uint8 pixel",
        "int sum = 0; for (int t = 0; t < taps; ++t) sum += image[(i + t * 3) % _ind.size()];"
        "pixel = sum / taps;",
        "smooth",
    )
    camera = np.random.default_rng(0).integers(0, 255, (1080, 1920, 3), np.uint8)
    overlaps = "overlap" in changes
    make = cupyx.zeros_pinned if overlaps or "pin-upload" in changes else np.zeros
    hosts = [make(camera.shape, np.uint8) for _ in range(1 + overlaps)]
    image, result = cp.zeros(camera.shape, cp.uint8), cp.zeros(camera.shape, cp.uint8)
    download = downloader(changes)
    while True:
        np.subtract(255, camera, out=hosts[0])
        image.set(hosts[0])
        if not overlaps:
            STREAM.synchronize()
        hosts.reverse()
        for _ in range(passes(changes)):
            smooth(image, 200, result)
        (clean,) = download([result])
        if "faster-line" not in changes:
            np.bincount(clean[::2, :, 0].ravel())
        yield


def motion(changes: Set[str]) -> Frames:
    """A decoder left the frame on the GPU. What has moved comes back, and then a row of levels."""
    image = cp.ones((2160, 3840), cp.float32)
    background, difference = cp.zeros_like(image), cp.zeros_like(image)
    moving = cp.zeros(image.shape, cp.bool_)

    def subtract() -> None:
        for _ in range(20 * passes(changes)):
            cp.subtract(image, background, out=difference)
            cp.greater(difference, 0.1, out=moving)
            cp.add(background, difference, out=background)

    run, download = captured(subtract, changes), downloader(changes)
    while True:
        run()
        mask, levels = download([moving, background[0]])
        if "faster-line" not in changes:
            mask[::2].sum(0)
        levels.mean()
        yield


with STREAM:
    take_turns({"track": track, "denoise": denoise, "motion": motion}, STREAM.synchronize)
