"""A PyTorch loop that ends each frame with .cpu(): torch_loop.py launch-bound|gpu-bound.

Prints its median frame and its tenth percentile, in microseconds.
"""

import sys
import time

import torch
import torchvision


def main() -> None:
    launch_bound = sys.argv[1] == "launch-bound"
    network = torchvision.models.resnet18 if launch_bound else torchvision.models.resnet50
    model = network(weights=None).cuda().eval()
    batch = torch.rand((1, 3, 224, 224) if launch_bound else (8, 3, 1024, 1024), device="cuda")
    frames = []
    with torch.no_grad():
        for _ in range(1600 if launch_bound else 40):
            start = time.perf_counter()
            model(batch).cpu()
            frames.append(time.perf_counter() - start)
    steady = sorted(frames[len(frames) // 4 :])
    print(1e6 * steady[len(steady) // 2], 1e6 * steady[len(steady) // 10])


if __name__ == "__main__":
    main()
