#!/usr/bin/env python3
"""Measures the fast path beside its baselines, and prints the tables of docs/performance.md.

It needs a GPU, and a build with -DJX_BENCHMARKS=ON. The benchmarks and `sweep` take turns for
several rounds. Each figure is the median over the rounds, and each ratio is the median of the
rounds' own ratios. It names each figure that is over its target, and then exits 1.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any, Dict, List, Optional, Tuple

COUNTERS = "median_us read_us back_to_back_us bytes gb_per_s events_add_us runs one_class_cells"
COUNTERS += " over_bare read_over_bare"
BARE = "bare_copy/2097152"
TIGHT = "back_to_back_us"

Round = Dict[str, Dict[str, float]]
Saved = Dict[str, Any]


def json_from(command: List[str]) -> Any:
    done = subprocess.run(command, stdout=subprocess.PIPE, universal_newlines=True)
    if done.returncode != 0:
        sys.exit(f"{command[0]} exited with {done.returncode}")
    return json.loads(done.stdout)


def run_benchmarks(build: Path) -> Round:
    flags = ["--benchmark_format=json", "--benchmark_filter=-^attribution"]
    return {
        re.sub("/(iterations|manual_time).*", "", row["name"]): {
            key: round(row[key], 4) for key in COUNTERS.split() if key in row
        }
        for row in json_from([str(build / "gpu-benchmarks"), *flags])["benchmarks"]
        if not row.get("error_occurred")
    }


def run_sweep(build: Path) -> Tuple[Round, Any]:
    flags = ["--sizes=256MiB", "--strategy=pinned", "--runs=1", "--seconds=0.6", "--json=-"]
    report = json_from([str(build / "jetson-xfer"), "sweep", *flags])
    rows = [row for row in report["results"] if not row["cpu_reads"]]
    return {"sweep/" + row["direction"]: {"gb_per_s": row["gb_per_s"]} for row in rows}, report


def measure(build: Path, count: int) -> Saved:
    rounds = []
    for number in range(count):
        print(f"round {number + 1} of {count}", file=sys.stderr)
        figures = run_benchmarks(build)
        swept, report = run_sweep(build)
        rounds.append({**figures, **swept})
    return {"machine": report["machine"], "rounds": rounds}


class Tables:
    def __init__(self, saved: Saved) -> None:
        self.saved = saved
        self.rounds: List[Round] = saved["rounds"]
        self.missed: List[str] = []

    def figure(self, name: str, key: str = "median_us") -> float:
        return statistics.median(each[name][key] for each in self.rounds)

    def judged(self, what: str, measured: str, target: str, is_met: bool) -> List[str]:
        if not is_met:
            self.missed.append(f"{what}: {measured}, and the target is {target}")
        return [what, measured]

    def at_most(self, what: str, ratios: List[float], limit: Optional[float] = None) -> List[str]:
        ratio = statistics.median(ratios)
        measured = f"{ratio:.3f} times as long (rounds from {min(ratios):.3f} to {max(ratios):.3f})"
        if limit is None:
            return [what, measured]
        return self.judged(what, measured, f"at most {limit:.2f}", ratio <= limit)

    def over_bare(self, payload: str, key: str = "over_bare") -> List[float]:
        return [each[f"lock_step/mapped/{payload}/graph"][key] for each in self.rounds]

    def read_over_mask(self, payload: str) -> List[float]:
        own, mask = (self.over_bare(name, "read_over_bare") for name in (payload, "mask"))
        return [a / b for a, b in zip(own, mask)]

    def kernel(self, name: str) -> List[float]:
        return [each["kernel/" + name]["median_us"] / each[BARE][TIGHT] for each in self.rounds]

    def rate(self, direction: str) -> List[str]:
        names = ("sweep/" + direction, "gated_copies/" + direction)
        each = [r[names[0]]["gb_per_s"] / r[names[1]]["gb_per_s"] - 1 for r in self.rounds]
        off = statistics.median(each)
        spread = f"rounds from {min(each):+.1%} to {max(each):+.1%}"
        measured = f"{off:+.1%} of {self.figure(names[1], 'gb_per_s'):.1f} GB/s ({spread})"
        what = f"`sweep`'s pinned rate at 256 MiB `{direction}`, against bare gated copies"
        return self.judged(what, measured, "within 2%", abs(off) <= 0.02)

    def timers(self) -> List[str]:
        added = max(self.figure(name) for name in self.rounds[0] if "own_timers" in name)
        what = "What our timers add to a frame"
        return self.judged(what, f"{added:.1f} us", "at most 5 us", added <= 5)

    def targets(self) -> List[List[str]]:
        row = self.at_most
        return [
            ["What", "Measured"],
            row("Logits to the full mask, against a bare copy", self.over_bare("mask"), 1.05),
            row("The same, run-length coded", self.over_bare("runs"), 0.7),
            row("`runs` until it is read, against the full mask", self.read_over_mask("runs"), 1),
            row("`rle` until it is decoded and read, likewise", self.read_over_mask("rle")),
            row("The fused kernel alone, against the bare copy", self.kernel("fused"), 0.2),
            row("The same on random logits", self.kernel("fused_random")),
            self.rate("to_host"),
            self.rate("to_device"),
            self.timers(),
        ]

    def times(self) -> List[List[str]]:
        rows = [["Benchmark", "Time, us", "Until read", "Back to back", "Bytes"]]
        forms = {"median_us": ",.1f", "read_us": ",.0f", TIGHT: ",.1f", "bytes": ",.0f"}
        for name, keys in self.rounds[0].items():
            if name.startswith(("sweep", "gated", "input", "own", "lock_step")):
                continue
            rows.append([f"`{name}`"])
            for key, form in forms.items():
                rows[-1].append(format(self.figure(name, key), form) if key in keys else "")
        return rows

    def facts(self, logits: str) -> str:
        runs = self.figure("input_facts/" + logits, "runs")
        share = self.figure("input_facts/" + logits, "one_class_cells")
        return f"{runs:,.0f} runs, {share:.1%} one-class cells"

    def notes(self) -> List[str]:
        machine = self.saved["machine"]
        events = [self.figure("own_timers/" + n, "events_add_us") for n in ("pinned", "mapped")]
        return [
            f"- {machine['gpu']}, CUDA {machine['cuda_runtime']}, {len(self.rounds)} rounds.",
            f"- The scene: {self.facts('scene')}. Random logits: {self.facts('random')}.",
            "- A frame that is split into stages also holds events, which add "
            f"{events[0]:.0f} us with `pinned` and {events[1]:.0f} us with `mapped`.",
        ]


def markdown(rows: List[List[str]]) -> str:
    lines = ["| " + " | ".join(row) + " |" for row in rows]
    return "\n".join([lines[0], "|---" * len(rows[0]) + "|", *lines[1:]])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="the build folder, or a file that --save wrote")
    parser.add_argument("--rounds", type=int, default=5, choices=range(1, 100), metavar="N")
    parser.add_argument("--save", type=Path, metavar="FILE", help="keep every round's figures")
    arguments = parser.parse_args()
    if arguments.source.is_file():
        saved = json.loads(arguments.source.read_text())
    elif (arguments.source / "gpu-benchmarks").exists():
        saved = measure(arguments.source.resolve(), arguments.rounds)
    else:
        parser.error(f"no gpu-benchmarks in {arguments.source}; build with -DJX_BENCHMARKS=ON")
    if arguments.save:
        arguments.save.write_text(json.dumps(saved, indent=1) + "\n")
    tables = Tables(saved)
    parts = [markdown(tables.targets()), "\n".join(tables.notes()), markdown(tables.times())]
    print("\n\n".join(parts))
    for line in tables.missed:
        print(line, file=sys.stderr)
    return 1 if tables.missed else 0


if __name__ == "__main__":
    sys.exit(main())
