"""A launch-bound loop for live_trial.py: live_loop.py cupy|torch LAYERS [EVERY MORE_LAYERS].

One frame in EVERY runs that many more layers.
"""

import itertools
import sys
from typing import Any, Callable, Tuple

Network = Tuple[Any, Callable[[Any], Any], Callable[[Any], Any]]


def in_cupy() -> Network:
    import cupy

    return cupy.ones(65536, "float32"), cupy.negative, cupy.asnumpy


def in_torch() -> Network:
    import torch

    torch.set_grad_enabled(False)
    block = torch.nn.Sequential(torch.nn.Conv2d(16, 16, 3, padding=1), torch.nn.ReLU()).cuda()
    return torch.rand(1, 16, 32, 32, device="cuda"), block, torch.Tensor.cpu


def main() -> None:
    layers, every, more = [*map(int, sys.argv[2:]), 0, 0][:3]
    image, layer, download = {"cupy": in_cupy, "torch": in_torch}[sys.argv[1]]()
    for frame in itertools.count(1):
        features = image
        for _ in range(layers):
            features = layer(features)
        if every and frame % every == 0:
            for _ in range(more):
                features = layer(features)
        download(features)


if __name__ == "__main__":
    main()
