"""Runs programs of a corpus file in one process, and names those that the sanitizer stops.

Usage: TORCH_CUDA_SANITIZER=1 each_under_torch_sanitizer.py FILE [fixed] NAME...
"""

import runpy
import sys

import torch
from torch.cuda._sanitizer import CUDASanitizerErrors


def main() -> None:
    script, *words = sys.argv[1:]
    fixed = ["fixed"] if words[0] == "fixed" else []
    for name in words[len(fixed) :]:
        sys.argv = [script, *fixed, name]
        try:
            runpy.run_path(script, run_name="__main__")
            print("finished", name, flush=True)
        except CUDASanitizerErrors:
            print("reported", name, flush=True)
        except RuntimeError as error:
            print(name, "failed:", error, file=sys.stderr)
        torch.cuda.synchronize()


if __name__ == "__main__":
    main()
