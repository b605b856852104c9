#!/usr/bin/env python3
"""Runs check's corpus under check and under the sanitizers, and prints what each reported."""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Dict, List, NamedTuple, Optional, Tuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "support"))
import corpus  # noqa: E402

SANITIZERS = ["memcheck", "racecheck", "initcheck", "synccheck"]
TOOLS = ["check"] + SANITIZERS + ["PyTorch's"]
LANGUAGES = {
    "cpp": "CUDA C++",
    "torch": "PyTorch",
    "cupy": "CuPy",
    "numba": "Numba",
    "tensorrt": "TensorRT",
}


class Tally(NamedTuple):
    reported: List[str]
    unfinished: List[str]


class Runner(NamedTuple):
    build: Path
    seconds: float
    engine: Optional[Path]

    def output_of(self, command: List[str], **variables: str) -> str:
        # timeout ends the program's children too, and does so even if we are stopped first.
        done = subprocess.run(
            ["timeout", "--signal=KILL", str(self.seconds)] + command,
            capture_output=True,
            text=True,
            env=dict(os.environ, **variables),
        )
        return done.stdout + "\n" + done.stderr

    def command_of(self, batch: corpus.Batch) -> List[str]:
        if batch.language != "tensorrt":
            return list(batch.command(self.build))
        script = corpus.PROGRAMS / "tensorrt" / "with_torch.py"
        return [sys.executable, str(script), str(self.engine), batch.kind]

    def under_check(self, batch: corpus.Batch) -> Tally:
        """A race counts only if both of its marked lines are named."""
        check = [str(self.build / "jetson-xfer"), "check", "--json=-", *batch.options, "--"]
        text = self.output_of(check + self.command_of(batch), **batch.variables)
        if not text.startswith("{") or "program-failed" in text:
            return Tally([], batch.names)
        rows = json.JSONDecoder().raw_decode(text)[0]["results"]
        certain = [row for row in rows if row["certainty"] == "certain"]
        if batch.kind != "racy":
            return Tally([row["id"] for row in certain], [])
        marks = {
            tuple(corpus.mark_of(row[key]) for key in ("text", "other_text")) for row in certain
        }
        return Tally([name for name in batch.names if (name, name + " by") in marks], [])

    def under_pytorchs(self, batch: corpus.Batch) -> Tally:
        python, *program = self.command_of(batch)
        if batch.language == "tensorrt":
            script = "import runpy, sys; runpy.run_path(sys.argv.pop(1)); print('ran to its end')"
            folder = os.pathsep.join(
                [os.path.dirname(program[0]), os.environ.get("PYTHONPATH", "")]
            )
            text = self.output_of(
                [python, "-c", script, *program], TORCH_CUDA_SANITIZER="1", PYTHONPATH=folder
            )
            return Tally(
                ["one of them"] * ("CSAN detected" in text),
                [] if "ran to its end" in text else batch.names,
            )
        runner = str(Path(__file__).with_name("each_under_torch_sanitizer.py"))
        text = self.output_of(
            [python, runner, *program], TORCH_CUDA_SANITIZER="1", **batch.variables
        )
        ends = {name: end for end, name in re.findall(r"^(finished|reported) (\S+)$", text, re.M)}
        return Tally(
            [name for name in ends if ends[name] == "reported"],
            [name for name in batch.names if name not in ends],
        )

    def under_sanitizer(self, tool: str, batch: corpus.Batch) -> Tally:
        """A report ends its batch, which goes on after that program. None runs twice."""
        # A failed query is how a program polls, and no error.
        options = ["--report-api-errors", "no", "--target-processes", "application-only"]
        command = ["compute-sanitizer", "--tool", tool] + options + self.command_of(batch)
        text = self.output_of(command, **batch.variables)
        reports = re.search(r"(ERROR|RACECHECK) SUMMARY: [1-9]", text) is not None
        if (
            not reports
            and " SUMMARY: " in text
            and "Target application returned an error" not in text
        ):
            return Tally([], [])
        print(f"{tool} on {batch.names}:\n{text[:600]}\n{text[-600:]}", file=sys.stderr)
        in_stack = [
            name
            for name in batch.names
            if re.search(r"(::|, in )" + name.replace("-", "_") + r"(_\w+)?(\(|$)", text, re.M)
        ]
        if not in_stack:
            return Tally(["one of them"] if reports else [], batch.names)
        rest = batch.names[batch.names.index(in_stack[0]) + 1 :]
        later = self.under_sanitizer(tool, batch._replace(names=rest)) if rest else Tally([], [])
        if reports:
            return Tally(in_stack[:1] + later.reported, later.unfinished)
        return Tally(later.reported, in_stack[:1] + later.unfinished)

    def run(self, job: Tuple[str, corpus.Batch]) -> Tally:
        tool, batch = job
        start = time.monotonic()
        own_way = {"check": self.under_check, "PyTorch's": self.under_pytorchs}.get(tool)
        tally = own_way(batch) if own_way else self.under_sanitizer(tool, batch)
        took = time.monotonic() - start
        print(f"{tool}, {batch.language} {batch.kind}, {took:.0f} s: {tally}", file=sys.stderr)
        return tally


def batches_of(between_streams: bool, has_engine: bool) -> List[corpus.Batch]:
    batches = [batch for batch in corpus.BATCHES if batch.between_streams == between_streams]
    kinds = ["racy", "fixed"] if between_streams and has_engine else []
    return batches + [corpus.streams("tensorrt", kind, "output input") for kind in kinds]


def all_jobs(batches: List[corpus.Batch], tools: List[str]) -> List[Tuple[str, corpus.Batch]]:
    """The slowest first. The sanitizers take no board's rules, so they need fewer processes."""
    joined: Dict[Tuple[str, str, str], corpus.Batch] = {}
    for batch in batches:
        key = (batch.language, batch.kind.replace("possible", "correct"), str(batch.variables))
        names = (joined[key].names if key in joined else []) + batch.names
        joined[key] = batch._replace(kind=key[1], names=names, options=[])
    jobs = [
        (tool, batch)
        for batch in joined.values()
        for tool in SANITIZERS
        # It has too little room for an engine's barriers, and makes its kernels fault.
        if (tool, batch.language) != ("synccheck", "tensorrt")
    ]
    jobs += [
        ("PyTorch's", batch) for batch in joined.values() if batch.language in ("torch", "tensorrt")
    ]
    jobs += [("check", batch) for batch in batches]
    chosen = [job for job in jobs if job[0] in tools]
    return sorted(chosen, key=lambda job: (job[1].language != "torch", job[1].kind != "correct"))


def row_of(batch: corpus.Batch) -> Tuple[str, str]:
    return "Racy" if batch.kind == "racy" else "Correct", batch.language


def cell(tallies: List[Tally]) -> str:
    unfinished = sum(len(tally.unfinished) for tally in tallies)
    reported = str(sum(len(tally.reported) for tally in tallies)) if tallies else ""
    return reported + (f" ({unfinished} did not finish)" if unfinished else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder with jetson-xfer and the corpus")
    parser.add_argument("--jobs", type=int, default=1, help="how many to run at a time")
    parser.add_argument("--seconds", type=float, default=600, help="the limit for each")
    parser.add_argument("--streams", action="store_true", help="the races between streams")
    parser.add_argument("--engine", type=Path, help="segment.plan, from tests/programs/tensorrt")
    parser.add_argument("--tools", nargs="+", choices=TOOLS, default=TOOLS)
    arguments = parser.parse_args()
    batches = batches_of(arguments.streams, arguments.engine is not None)
    jobs = all_jobs(batches, arguments.tools)
    runner = Runner(arguments.build.resolve(), arguments.seconds, arguments.engine)
    with ThreadPoolExecutor(arguments.jobs) as pool:
        tallies = list(pool.map(runner.run, jobs))

    print("| Programs | Number | " + " | ".join(TOOLS) + " |\n" + "|---" * (len(TOOLS) + 2) + "|")
    for title in ("Racy", "Correct"):
        for language, name in LANGUAGES.items():
            row = [
                (tool, tally)
                for (tool, batch), tally in zip(jobs, tallies)
                if row_of(batch) == (title, language)
            ]
            number = sum(
                len(batch.names) for batch in batches if row_of(batch) == (title, language)
            )
            cells = [cell([tally for used, tally in row if used == tool]) for tool in TOOLS]
            if number > 0:
                print(f"| {title}, {name} | {number} | " + " | ".join(cells) + " |")


if __name__ == "__main__":
    main()
