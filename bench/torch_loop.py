"""A PyTorch loop that ends each frame with .cpu(): torch_loop.py launch-bound|gpu-bound.

It takes turns as trace_overhead.py gives them.
"""

import os
import sys
import time

import torch
import torchvision


def main() -> None:
    launch_bound = sys.argv[1] == "launch-bound"
    network = torchvision.models.resnet18 if launch_bound else torchvision.models.resnet50
    model = network(weights=None).cuda().eval()
    batch = torch.rand((1, 3, 224, 224) if launch_bound else (8, 3, 1024, 1024), device="cuda")
    frames = 8 if launch_bound else 2
    with torch.no_grad():
        for core in sys.stdin:
            os.sched_setaffinity(0, {int(core)})
            start = time.perf_counter()
            for _ in range(frames):
                model(batch).cpu()
            print(1e6 * (time.perf_counter() - start) / frames, flush=True)


if __name__ == "__main__":
    main()
