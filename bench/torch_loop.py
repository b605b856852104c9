"""Loops that end each frame with .cpu(): torch_loop.py launch-bound|gpu-bound|two-streams.

They take turns as trace_overhead.py gives them.
"""

import os
import sys
import time
from typing import Callable

import torch
import torchvision


def pipelined(model: torch.nn.Module, batch: torch.Tensor) -> Callable[[], torch.Tensor]:
    """One stream uploads a frame and runs the first half, beside the last frame's second half."""
    layers = list(model.children())
    front = torch.nn.Sequential(*layers[:6])
    back = torch.nn.Sequential(*layers[6:-1], torch.nn.Flatten(), layers[-1])
    camera, main, side = batch.cpu().pin_memory(), torch.cuda.current_stream(), torch.cuda.Stream()
    features = front(batch)

    def frame() -> torch.Tensor:
        nonlocal features
        with torch.cuda.stream(side):
            coming = front(camera.cuda(non_blocking=True))
        result: torch.Tensor = back(features).cpu()
        main.wait_stream(side)
        coming.record_stream(main)
        features = coming
        return result

    return frame


def main() -> None:
    launch_bound = sys.argv[1] != "gpu-bound"
    network = torchvision.models.resnet18 if launch_bound else torchvision.models.resnet50
    model = network(weights=None).cuda().eval()
    batch = torch.rand((1, 3, 224, 224) if launch_bound else (8, 3, 1024, 1024), device="cuda")
    frames = 8 if launch_bound else 2
    with torch.no_grad():
        frame = (
            pipelined(model, batch) if sys.argv[1] == "two-streams" else lambda: model(batch).cpu()
        )
        for core in sys.stdin:
            os.sched_setaffinity(0, {int(core)})
            start = time.perf_counter()
            for _ in range(frames):
                frame()
            print(1e6 * (time.perf_counter() - start) / frames, flush=True)


if __name__ == "__main__":
    main()
