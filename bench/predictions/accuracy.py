#!/usr/bin/env python3
"""How near `trace`'s predicted rates come to those of the same changes made by hand.

One untraced process has all of a loop's variants. They take short turns on one core just before and
just after the traced loop runs there, so that the host's drift hits all much alike. What is left of
it shows in a yardstick that each frame times. So each error is given as it was measured, and with
the host at the traced run's speed. The summary also takes it as a gain over the loop as written.
The exit goes by the first.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, Dict, List, NamedTuple

HERE = Path(__file__).resolve().parent
INJECTIONS = {"cupti": "driver", "proxy": "proxy"}
AS_WRITTEN = "as-written"
WHAT_IFS = {"faster-line", "faster-gpu"}
TURN_SECONDS = 0.015
# Whether glibc gives a large result's pages back, and faults them in again for the next frame,
# depends on all that the process has allocated before. So it would differ among the variants.
KEPT_HEAP = {"MALLOC_TRIM_THRESHOLD_": str(1 << 30), "MALLOC_MMAP_THRESHOLD_": str(32 << 20)}
MOST_ERROR, MOST_MEDIAN_ERROR = 0.15, 0.05


class Case(NamedTuple):
    program: str
    changes: str  # Those that were made by hand.
    is_fresh: bool = False  # No figure of the model was fitted to it.

    def variants(self) -> List[str]:
        real = [change for change in self.changes.split() if change not in WHAT_IFS]
        return [AS_WRITTEN, *self.changes.split(), *(["+".join(real)] if len(real) > 1 else [])]


COPIES = "overlap pin-upload pin-download"
CASES = {
    "classify": Case("torch", f"graph {COPIES}"),
    "segment": Case("torch", f"graph narrower-result faster-line faster-gpu {COPIES}"),
    "track": Case("cupy", "graph batch-copies overlap"),
    "engine": Case("tensorrt", f"graph faster-line faster-gpu {COPIES}"),
    "beginner": Case("cuda", f"allocate-once drop-sync faster-line faster-gpu {COPIES}"),
    "solver": Case("cuda", "graph overlap pin-download"),
    "cameras": Case("cuda", "own-stream faster-gpu"),
    "depth": Case("torch", f"graph drop-sync narrower-result faster-line faster-gpu {COPIES}"),
    "detect": Case("torch", f"graph {COPIES}", True),
    "pose": Case("torch", f"graph faster-line faster-gpu {COPIES}", True),
    "motion": Case("cupy", "graph overlap pin-download faster-line faster-gpu", True),
    "denoise": Case("cupy", f"faster-line faster-gpu {COPIES}", True),
    "cascade": Case(
        "tensorrt", f"graph drop-sync narrower-result faster-line faster-gpu {COPIES}", True
    ),
    "tracker": Case("cuda", "allocate-once batch-copies overlap pin-upload faster-gpu", True),
    "stereo": Case("cuda", "graph overlap pin-download faster-line faster-gpu", True),
    "lidar": Case("cuda", "overlap pin-upload faster-line faster-gpu", True),
}


class Turn(NamedTuple):
    frame_us: float
    yardstick_us: float


class Process:
    def __init__(self, command: List[str]) -> None:
        self.process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            bufsize=1,
            env={**os.environ, **KEPT_HEAP},
        )

    def answer(self) -> str:
        assert self.process.stdout
        line = self.process.stdout.readline()
        if not line:
            raise RuntimeError(f"{self.process.args!r} has stopped")
        return str(line)

    def take_turn(self, variant: str, seconds: float) -> Turn:
        print(variant, seconds, max(os.sched_getaffinity(0)), file=self.process.stdin)
        return Turn(*map(float, self.answer().split()))

    def finish(self) -> str:
        return str(self.process.communicate()[0])


class Trial:
    """One loop's processes. It leaves NAME.WAY.jxr, and the measured frames in NAME.WAY.json."""

    def __init__(self, name: str, build: Path, folder: Path, ways: List[str]) -> None:
        self.name, self.folder, self.variants = name, folder, CASES[name].variants()
        program = CASES[name].program
        loop = [sys.executable, str(HERE / f"{program}_loops.py"), name]
        if program == "cuda":
            loop = [str(build / "changed-loops"), name]
        self.plain = Process(loop + self.variants)
        self.traced = {
            way: Process(
                [str(build / "jetson-xfer"), "trace", "--inject", INJECTIONS[way]]
                + ["--record", str(folder / f"{name}.{way}.jxr"), "--", *loop, AS_WRITTEN]
            )
            for way in ways
        }

    def wait_until_ready(self) -> None:
        for process in [self.plain, *self.traced.values()]:
            process.answer()

    def time_variants(self, seconds: float) -> Dict[str, List[Turn]]:
        turns: Dict[str, List[Turn]] = {variant: [] for variant in self.variants}
        end = time.monotonic() + seconds
        while time.monotonic() < end:
            for variant in random.sample(self.variants, len(self.variants)):
                turns[variant].append(self.plain.take_turn(variant, TURN_SECONDS))
        return turns

    def run(self, seconds: float) -> None:
        before = self.time_variants(seconds)
        for way, traced in self.traced.items():
            turn = traced.take_turn(AS_WRITTEN, seconds)
            after = self.time_variants(seconds)
            measured = {"traced": turn, "before": before, "after": after}
            (self.folder / f"{self.name}.{way}.json").write_text(json.dumps(measured))
            before = after
        # The tool measures its costs when its program ends, so those end one at a time.
        for process in [self.plain, *self.traced.values()]:
            process.finish()


def frame_us_at(yardstick_us: float, turns: List[Turn]) -> float:
    """By a straight line through the turns. A frame cannot follow the host much more than fully."""
    frame, yardstick = (statistics.mean(figures) for figures in zip(*turns))
    spread = sum((turn.yardstick_us - yardstick) ** 2 for turn in turns)
    rise = sum((turn.yardstick_us - yardstick) * (turn.frame_us - frame) for turn in turns)
    slope = min(max(rise / spread if spread else 0, 0), 1.5 * frame / yardstick)
    return float(frame + slope * (yardstick_us - yardstick))


class Row(NamedTuple):
    loop: str
    way: str
    change: str
    predicted: Dict[str, Any]
    measured_fps: List[float]  # As it was, and at the traced run's speed. Empty if it was not made.

    def errors(self) -> List[float]:
        return [self.predicted["fps"] / fps - 1 for fps in self.measured_fps]

    def is_in_range(self) -> bool:
        return bool(self.predicted["fps_low"] <= self.measured_fps[0] <= self.predicted["fps_high"])


def rows_of(name: str, way: str, build: Path, folder: Path) -> List[Row]:
    command = [str(build / "jetson-xfer"), "report", str(folder / f"{name}.{way}.jxr")]
    report = json.loads(subprocess.run([*command, "--json", "-"], stdout=subprocess.PIPE).stdout)
    measured = json.loads((folder / f"{name}.{way}.json").read_text())

    def row(change: str, predicted: Dict[str, Any], variant: str) -> Row:
        turns = [Turn(*t) for side in ["before", "after"] for t in measured[side].get(variant, [])]
        if not turns:
            return Row(name, way, change, predicted, [])
        mean_us = statistics.mean(turn.frame_us for turn in turns)
        matched_us = frame_us_at(Turn(*measured["traced"]).yardstick_us, turns)
        return Row(name, way, change, predicted, [1e6 / mean_us, 1e6 / matched_us])

    outlook = report["prediction"]
    if outlook["why_none"]:
        print(f"{name} under {way}: {outlook['why_none']}")
        return []
    rows = [row(AS_WRITTEN, outlook["untraced"], AS_WRITTEN)]
    for change in report["changes"]:
        variant = change["id"]
        if variant == "pin":
            variant += "-download" if change["direction"] == "to_host" else "-upload"
        rows.append(row(variant, change, variant))
    if outlook["together"]:
        everything = CASES[name].variants()[-1]
        is_made = all(change in everything for change in outlook["together"]["ids"])
        rows.append(row("together", outlook["together"], everything if is_made else ""))
    return rows


def judge(label: str, rows: List[Row]) -> bool:
    """The rate of a loop as written is no change, and is not counted."""
    changed = [row for row in rows if row.change != AS_WRITTEN]
    bases = {(row.loop, row.way): row.errors()[0] for row in rows if row.change == AS_WRITTEN}
    made = [
        [*row.errors(), (1 + row.errors()[0]) / (1 + bases[row.loop, row.way]) - 1]
        for row in changed
        if row.measured_fps
    ]
    print(f"{label}: {len(made)} predictions, and {len(changed) - len(made)} not made by hand")
    verdicts = []
    hows = ["as measured", "at the traced run's speed", "as a gain over the loop as written"]
    for how, signed in zip(hows, zip(*made)):
        errors = [abs(error) for error in signed]
        print(
            f"  {how}: {sum(error <= MOST_ERROR for error in errors)} within 15%, "
            f"median error {statistics.median(errors):.1%}, worst {max(errors):.1%}"
        )
        verdicts.append(max(errors) <= MOST_ERROR and statistics.median(errors) < MOST_MEDIAN_ERROR)
    inside = sum(row.is_in_range() for row in changed if row.measured_fps)
    print(f"  as measured, {inside} fell inside the printed range")
    return all(verdicts[:1])


def print_table(rows: List[Row]) -> None:
    for row in rows:
        rate = row.predicted
        against = "".join(f"{fps:8.1f} {e:+7.1%}" for fps, e in zip(row.measured_fps, row.errors()))
        print(
            f"{row.loop:10} {row.way:6} {row.change:16} {rate['fps']:8.1f} {against:32}  "
            f"({rate['fps_low']:.0f} to {rate['fps_high']:.0f})"
            + ("" if rate.get("worthwhile", True) else ", not worth making")
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder with jetson-xfer and changed-loops")
    parser.add_argument("folder", type=Path, help="for results; loops that it has are not rerun")
    parser.add_argument("--loops", nargs="+", choices=list(CASES), default=list(CASES))
    parser.add_argument("--ways", nargs="+", choices=list(INJECTIONS), default=list(INJECTIONS))
    parser.add_argument("--seconds", type=float, default=2, help="of each trace, and on each side")
    arguments = parser.parse_args()
    build, folder = arguments.build.resolve(), arguments.folder
    folder.mkdir(exist_ok=True)
    rows = []
    for name in arguments.loops:
        if not all((folder / f"{name}.{way}.jxr").exists() for way in arguments.ways):
            trial = Trial(name, build, folder, arguments.ways)
            trial.wait_until_ready()
            trial.run(arguments.seconds)
        rows += [row for way in arguments.ways for row in rows_of(name, way, build, folder)]
    print_table(rows)
    verdicts = [
        judge(label, [row for row in rows if CASES[row.loop].is_fresh == is_fresh])
        for label, is_fresh in [("The loops it was fitted to", False), ("Fresh loops", True)]
    ]
    sys.exit(0 if all(verdicts) else 1)


if __name__ == "__main__":
    main()
