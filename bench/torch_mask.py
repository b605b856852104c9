#!/usr/bin/env python3
"""PyTorch's time from 19x128x256 logits to a 1024x2048 mask on the host, for scripts/targets.py.

Once everything is compiled it prints its version. Then it answers each line of its input with a
line of JSON: one more measurement of every way, in microseconds.
"""

import json
import statistics
import sys
import time
from typing import Callable, Dict

import numpy as np
import torch

FRAMES = 200


def to_mask(logits: torch.Tensor) -> torch.Tensor:
    scores = torch.nn.functional.interpolate(
        logits, size=(1024, 2048), mode="bilinear", align_corners=True
    )
    return scores.argmax(1).to(torch.uint8)


def median_us(frame: Callable[[], object]) -> float:
    times = []
    for _ in range(FRAMES):
        start = time.perf_counter()
        frame()
        times.append(time.perf_counter() - start)
    return 1e6 * statistics.median(times)


def figures(deliver: Callable[[], torch.Tensor]) -> Dict[str, float]:
    """Delivery is timed back to back with nothing read, which is PyTorch at its best."""
    return {
        "back_to_back_us": median_us(deliver),
        "read_us": median_us(lambda: deliver().numpy().view(np.uint64).sum()),
    }


def main() -> None:
    torch.manual_seed(1)
    torch.set_grad_enabled(False)
    logits = torch.randn(1, 19, 128, 256, device="cuda")  # its time does not depend on them
    pinned = torch.empty(1, 1024, 2048, dtype=torch.uint8, pin_memory=True)
    compiled = torch.compile(to_mask)

    def compiled_to_pinned() -> torch.Tensor:
        pinned.copy_(compiled(logits), non_blocking=True)
        torch.cuda.current_stream().synchronize()
        return pinned

    ways = {"torch/eager": lambda: to_mask(logits).cpu(), "torch/compiled": compiled_to_pinned}
    for deliver in ways.values():
        median_us(deliver)
    print(torch.__version__, flush=True)
    for _ in sys.stdin:
        print(json.dumps({name: figures(deliver) for name, deliver in ways.items()}), flush=True)


if __name__ == "__main__":
    main()
