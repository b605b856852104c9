#!/usr/bin/env python3
"""What `trace` or `check` costs a program: time, by runs with and without in turn, and memory."""

import argparse
import statistics
import subprocess
import sys
from pathlib import Path
from typing import List

TORCH_LOOPS = ["launch-bound", "gpu-bound"]
CUDA_LOOPS = ["launches", "pinned", "mapped", "managed"]
LOOPS = TORCH_LOOPS + CUDA_LOOPS + ["memory"]


def numbers_from(command: List[str]) -> List[float]:
    """The program prints its figures first, ahead of any report."""
    done = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    words = " ".join(Path(word).name for word in command)
    if done.returncode != 0:
        sys.exit(f"{words} exited with {done.returncode}:\n{done.stdout}")
    numbers = [float(word) for word in done.stdout.split()[:2]]
    print(words, numbers, file=sys.stderr)
    return numbers


def compare_times(loop: List[str], tool: List[str], rounds: int) -> None:
    pairs = [(numbers_from(loop), numbers_from(tool + loop)) for _ in range(rounds)]
    # On a shared host the median moves with the neighbours, and the tenth percentile hardly.
    for column, figure in enumerate(["median frame", "tenth percentile"]):
        ratio = statistics.median(under[column] / plain[column] for plain, under in pairs)
        each = ", ".join(f"{plain[column]:.0f}/{under[column]:.0f}" for plain, under in pairs)
        print(f"{loop[-1]}, {figure}: {ratio:.3f} times as long (us without/with: {each})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder with jetson-xfer, planted, cuda-loop")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--command", choices=["trace", "check"], default="trace")
    parser.add_argument("--loops", nargs="+", choices=LOOPS, default=LOOPS)
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    tool = [str(build / "jetson-xfer"), arguments.command, "--"]

    for loop in arguments.loops:
        if loop in TORCH_LOOPS:
            script = str(Path(__file__).with_name("torch_loop.py"))
            rounds = (arguments.rounds + 2) // 3 if loop == "gpu-bound" else arguments.rounds
            compare_times([sys.executable, script, loop], tool, rounds)
        elif loop in CUDA_LOOPS:
            compare_times([str(build / "cuda-loop"), loop], tool, arguments.rounds)
        else:
            early, late = (
                kib / 1024 for kib in numbers_from(tool + [str(build / "planted"), loop])
            )
            print(f"resident: {early:.1f} MiB at 100,000 launches, {late:.1f} at 1,000,000")


if __name__ == "__main__":
    main()
