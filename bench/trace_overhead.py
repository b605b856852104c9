#!/usr/bin/env python3
"""What `trace` or `check` costs a program: time, by runs with and without in turn, and memory."""

import argparse
import statistics
import subprocess
import sys
from pathlib import Path
from typing import List

LOOP = str(Path(__file__).with_name("torch_loop.py"))


def numbers_from(command: List[str]) -> List[float]:
    """The program prints its figures first, ahead of any report."""
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    numbers = [float(word) for word in output.split()[:2]]
    print(" ".join(Path(word).name for word in command), numbers, file=sys.stderr)
    return numbers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder that holds jetson-xfer and planted")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--command", choices=["trace", "check"], default="trace")
    arguments = parser.parse_args()
    trace = [str(arguments.build.resolve() / "jetson-xfer"), arguments.command, "--"]

    for kind in ("launch-bound", "gpu-bound"):
        loop = [sys.executable, LOOP, kind]
        rounds = arguments.rounds if kind == "launch-bound" else (arguments.rounds + 2) // 3
        pairs = [(numbers_from(loop), numbers_from(trace + loop)) for _ in range(rounds)]
        # On a shared host the median moves with the neighbours, and the tenth percentile hardly.
        for column, figure in enumerate(["median frame", "tenth percentile"]):
            ratio = statistics.median(traced[column] / plain[column] for plain, traced in pairs)
            each = ", ".join(f"{plain[column]:.0f}/{traced[column]:.0f}" for plain, traced in pairs)
            print(f"{kind}, {figure}: {ratio:.3f} times as long (us plain/traced: {each})")

    early, late = numbers_from(trace + [str(arguments.build.resolve() / "planted"), "memory"])
    print(f"resident: {early / 1024:.1f} MiB at 100,000 launches, {late / 1024:.1f} at 1,000,000")


if __name__ == "__main__":
    main()
