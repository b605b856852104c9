#!/usr/bin/env python3
"""What `trace` and `check` cost a program, through each way in.

Copies of a loop stay alive and take turns of a few frames on one core, so that the host's drift
hits all alike. A cost is total time over the plain copy's total time. A second plain copy is the
control, and the exit is 1 if that is off by over 2%.
"""

import argparse
import os
import random
import subprocess
import sys
import time
from pathlib import Path
from typing import Dict, List

TORCH_LOOPS = ["launch-bound", "gpu-bound", "two-streams"]
CUDA_LOOPS = ["launches", "pinned", "mapped", "managed"]
LOOPS = TORCH_LOOPS + CUDA_LOOPS + ["memory"]
INJECTIONS = {"cupti": "driver", "proxy": "proxy"}
WARM_UP_TURNS = 5
MOST_CONTROL_ERROR = 0.02


class Loop:
    """For each line of its input, a core's number, it runs a turn and prints its mean frame."""

    def __init__(self, name: str, command: List[str]) -> None:
        self.name = name
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
        )

    def take_turn(self) -> float:
        assert self.process.stdin and self.process.stdout
        print(max(os.sched_getaffinity(0)), file=self.process.stdin)
        answer = self.process.stdout.readline()
        try:
            return float(answer)
        except ValueError:
            sys.exit(f"{self.name} has stopped: {answer}{self.process.stdout.read()}")

    def finish(self) -> None:
        report = self.process.communicate()[0]
        if self.process.returncode != 0:
            sys.exit(f"{self.name} exited with {self.process.returncode}:\n{report}")


def compare_times(loop: List[str], tools: Dict[str, List[str]], seconds: float, each: int) -> bool:
    """Returns whether the control holds."""
    prefixes: Dict[str, List[str]] = {"plain": [], "control": [], **tools}
    copies = [Loop(name, prefix + loop) for name, prefix in [*prefixes.items()] * each]
    for copy in copies * WARM_UP_TURNS:
        copy.take_turn()
    totals, rounds, end = dict.fromkeys(prefixes, 0.0), 0, time.monotonic() + seconds
    while time.monotonic() < end:
        rounds += 1
        for copy in random.sample(copies, len(copies)):
            totals[copy.name] += copy.take_turn()
    for copy in copies:
        copy.finish()
    plain = totals.pop("plain")
    ratios = ", ".join(f"{name} {total / plain:.3f}" for name, total in totals.items())
    frame_us = plain / rounds / each
    print(f"{loop[-1]}, {rounds} rounds of {frame_us:.0f} us a frame: {ratios}", flush=True)
    return abs(totals["control"] / plain - 1) <= MOST_CONTROL_ERROR


def print_memory(name: str, command: List[str]) -> None:
    printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    early, late = (int(kib) / 1024 for kib in printed.split()[:2])
    print(f"{name}: {early:.1f} MiB resident at 100,000 launches, {late:.1f} at 1,000,000")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder with jetson-xfer, planted, cuda-loop")
    parser.add_argument("--seconds", type=float, default=20, help="for each loop")
    parser.add_argument(
        "--copies", type=int, default=1, help="of each kind, to even out their luck"
    )
    parser.add_argument("--ways", nargs="+", choices=list(INJECTIONS), default=list(INJECTIONS))
    parser.add_argument("--loops", nargs="+", choices=LOOPS, default=LOOPS)
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    tools = {
        f"{command}/{way}": [str(build / "jetson-xfer"), command, "--inject", INJECTIONS[way], "--"]
        for command in ["trace", "check"]
        for way in arguments.ways
    }
    unsettled = []
    for loop in arguments.loops:
        if loop == "memory":
            for name, tool in tools.items():
                print_memory(name, tool + [str(build / "planted"), loop])
            continue
        script = [sys.executable, str(Path(__file__).with_name("torch_loop.py"))]
        program = script if loop in TORCH_LOOPS else [str(build / "cuda-loop")]
        if not compare_times(program + [loop], tools, arguments.seconds, arguments.copies):
            unsettled.append(loop)
    if unsettled:
        sys.exit(f"The control is off by over 2% in {', '.join(unsettled)}. Give more --copies.")


if __name__ == "__main__":
    main()
