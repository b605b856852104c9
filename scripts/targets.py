#!/usr/bin/env python3
"""Measures the fast path beside its baselines, and prints the tables of docs/performance.md.

It needs a GPU, PyTorch, and a build with -DJX_BENCHMARKS=ON. The benchmarks, PyTorch and `sweep`
take turns for several rounds. Each figure is the median over the rounds, and each ratio is the
median of the rounds' own ratios. It exits 1 if a target is missed.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any, Dict, List, Tuple

TORCH = Path(__file__).resolve().parents[1] / "bench" / "torch_mask.py"
COUNTERS = "median_us read_us back_to_back_us bytes gb_per_s events_add_us runs one_class_cells"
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
    with subprocess.Popen(
        [sys.executable, str(TORCH)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        universal_newlines=True,
    ) as torch:
        assert torch.stdin and torch.stdout
        version = torch.stdout.readline().strip()
        if not version:
            sys.exit("the PyTorch baselines did not start")
        for number in range(count):
            print(f"round {number + 1} of {count}", file=sys.stderr)
            print(file=torch.stdin, flush=True)
            figures = json.loads(torch.stdout.readline())
            figures.update(run_benchmarks(build))
            swept, report = run_sweep(build)
            rounds.append({**figures, **swept})
    return {"machine": report["machine"], "pytorch": version, "rounds": rounds}


class Tables:
    def __init__(self, saved: Saved) -> None:
        self.saved = saved
        self.rounds: List[Round] = saved["rounds"]
        self.all_met = True

    def figure(self, name: str, key: str = "median_us") -> float:
        return statistics.median(each[name][key] for each in self.rounds)

    def ratio(self, name: str, base: str, key: str = "median_us", base_key: str = "") -> float:
        return statistics.median(r[name][key] / r[base][base_key or key] for r in self.rounds)

    def fastest(self, pattern: str) -> str:
        return min((n for n in self.rounds[0] if re.fullmatch(pattern, n)), key=self.figure)

    def verdict(self, met: bool) -> str:
        self.all_met &= met
        return "met" if met else "**missed**"

    def longer(self, what: str, name: str, limit: float) -> List[str]:
        ratio = self.ratio(name, BARE)
        cells = [f"{ratio:.2f} times as long", f"at most {limit:.2f}", self.verdict(ratio <= limit)]
        return [what, *cells, f"{self.ratio(name, BARE, TIGHT):.2f}"]

    def faster(self, what: str, name: str, base: str, limit: float) -> List[str]:
        ratio = self.ratio(base, name, TIGHT, "median_us")
        cells = [f"{ratio:.1f} times as fast", f"at least {limit:g}", self.verdict(ratio >= limit)]
        return [what, *cells, f"{self.ratio(base, name, TIGHT):.1f}"]

    def kernels(self) -> List[List[str]]:
        scene, noise = (
            self.ratio(name, BARE, "median_us", TIGHT)
            for name in ("kernel/fused", "kernel/fused_random")
        )
        cells = [f"{scene:.2f} times as long", "at most 0.20", self.verdict(scene <= 0.2)]
        return [
            ["The fused kernel alone, against the bare copy", *cells, ""],
            ["The same on random logits", f"{noise:.2f} times as long", "", "", ""],
        ]

    def rate(self, direction: str) -> List[str]:
        names = ("sweep/" + direction, "gated_copies/" + direction)
        off = self.ratio(names[0], names[1], "gb_per_s") - 1
        each = [r[names[0]]["gb_per_s"] / r[names[1]]["gb_per_s"] - 1 for r in self.rounds]
        spread = f"rounds from {min(each):+.1%} to {max(each):+.1%}"
        measured = f"{off:+.1%} of {self.figure(names[1], 'gb_per_s'):.1f} GB/s ({spread})"
        what = f"`sweep`'s pinned rate at 256 MiB `{direction}`, against bare gated copies"
        return [what, measured, "within 2%", self.verdict(abs(off) <= 0.02), ""]

    def timers(self) -> List[str]:
        added = max(self.figure(name) for name in self.rounds[0] if "own_timers" in name)
        cells = [f"{added:.1f} us", "at most 5 us", self.verdict(added <= 5)]
        return ["What our timers add to a frame", *cells, ""]

    def targets(self) -> List[List[str]]:
        mask = self.fastest(r"deliver/[\w-]+/mask(/graph)?")
        coded = self.fastest(r"deliver/[\w-]+/rle(/graph)?")
        return [
            ["What", "Measured", "Target", "", "Back to back"],
            self.longer(f"Logits to the full mask (`{mask[8:]}`), against a bare copy", mask, 1.1),
            self.faster("The same, against PyTorch eager with `.cpu()`", mask, "torch/eager", 10.5),
            self.faster("The same, against `torch.compile`, pinned", mask, "torch/compiled", 4),
            self.longer(f"Run-length coded (`{coded[8:]}`), against the bare copy", coded, 0.7),
            *self.kernels(),
            self.rate("to_host"),
            self.rate("to_device"),
            self.timers(),
        ]

    def times(self) -> List[List[str]]:
        rows = [["Benchmark", "Time, us", "Until read", "Back to back", "Bytes"]]
        forms = {"median_us": ",.1f", "read_us": ",.0f", TIGHT: ",.1f", "bytes": ",.0f"}
        for name, keys in self.rounds[0].items():
            if name.startswith(("sweep", "gated", "input", "own")):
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
        limits = [self.ratio("torch/" + name, BARE, TIGHT) for name in ("eager", "compiled")]
        return [
            f"- {machine['gpu']}, CUDA {machine['cuda_runtime']}, PyTorch {self.saved['pytorch']}, "
            f"{len(self.rounds)} rounds.",
            f"- The scene: {self.facts('scene')}. Random logits: {self.facts('random')}.",
            f"- The bare copy itself, back to back, is {limits[0]:.1f} times as fast as PyTorch "
            f"eager and {limits[1]:.1f} times as fast as `torch.compile`.",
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
    return 0 if tables.all_met else 1


if __name__ == "__main__":
    sys.exit(main())
