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
from typing import Dict, List, NamedTuple, Tuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "support"))
import corpus  # noqa: E402

SANITIZERS = ["memcheck", "racecheck", "initcheck", "synccheck"]
TOOLS = ["check"] + SANITIZERS + ["PyTorch's"]
LANGUAGES = {"cpp": "CUDA C++", "torch": "PyTorch", "cupy": "CuPy", "numba": "Numba"}


class Tally(NamedTuple):
    reported: List[str]
    unfinished: List[str]


class Runner(NamedTuple):
    build: Path
    seconds: float

    def output_of(self, command: List[str], **variables: str) -> str:
        # timeout ends the program's children too, and does so even if we are stopped first.
        done = subprocess.run(
            ["timeout", "--signal=KILL", str(self.seconds)] + command,
            capture_output=True,
            text=True,
            env=dict(os.environ, **variables),
        )
        return done.stdout + "\n" + done.stderr

    def under_check(self, batch: corpus.Batch) -> Tally:
        check = [str(self.build / "jetson-xfer"), "check", "--json=-", *batch.options, "--"]
        text = self.output_of(check + batch.command(self.build))
        if "ran to its end" not in text:
            return Tally([], batch.names)
        rows = json.JSONDecoder().raw_decode(text)[0]["results"]
        return Tally([row["id"] for row in rows if row["certainty"] == "certain"], [])

    def under_sanitizer(self, tool: str, batch: corpus.Batch) -> Tally:
        """A report ends its batch, which goes on after that program. None runs twice."""
        command = batch.command(self.build)
        if tool in SANITIZERS:
            # A failed query is how a program polls, and no error.
            options = ["--report-api-errors", "no", "--target-processes", "application-only"]
            text = self.output_of(["compute-sanitizer", "--tool", tool] + options + command)
            reports = re.search(r"(ERROR|RACECHECK) SUMMARY: [1-9]", text) is not None
        else:
            text = self.output_of(command, TORCH_CUDA_SANITIZER="1")
            reports = "CSAN detected" in text
        has_verdict = tool not in SANITIZERS or " SUMMARY: " in text
        if not reports and has_verdict and "ran to its end" in text:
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
        tally = self.under_check(batch) if tool == "check" else self.under_sanitizer(tool, batch)
        took = time.monotonic() - start
        print(f"{tool}, {batch.language} {batch.kind}, {took:.0f} s: {tally}", file=sys.stderr)
        return tally


def all_jobs() -> List[Tuple[str, corpus.Batch]]:
    """The slowest first. The sanitizers take no board's rules, so they need fewer processes."""
    joined: Dict[Tuple[str, str], corpus.Batch] = {}
    for batch in corpus.BATCHES:
        key = (batch.language, batch.kind.replace("possible", "correct"))
        joined[key] = corpus.Batch(*key, (joined[key].names if key in joined else []) + batch.names)
    jobs = [(tool, batch) for batch in joined.values() for tool in SANITIZERS]
    jobs += [("PyTorch's", batch) for batch in joined.values() if batch.language == "torch"]
    jobs += [("check", batch) for batch in corpus.BATCHES]
    return sorted(jobs, key=lambda job: (job[1].language != "torch", job[1].kind != "correct"))


def cell(tallies: List[Tally]) -> str:
    unfinished = sum(len(tally.unfinished) for tally in tallies)
    reported = str(sum(len(tally.reported) for tally in tallies)) if tallies else ""
    return reported + (f" ({unfinished} did not finish)" if unfinished else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder with jetson-xfer, racy and correct")
    parser.add_argument("--jobs", type=int, default=1, help="how many to run at a time")
    parser.add_argument("--seconds", type=float, default=600, help="the limit for each")
    arguments = parser.parse_args()
    jobs = all_jobs()
    with ThreadPoolExecutor(arguments.jobs) as pool:
        tallies = list(pool.map(Runner(arguments.build.resolve(), arguments.seconds).run, jobs))

    print("| Programs | Number | " + " | ".join(TOOLS) + " |\n" + "|---" * (len(TOOLS) + 2) + "|")
    for title in ("Racy", "Correct"):
        for language, name in LANGUAGES.items():
            row = [
                (tool, batch, tally)
                for (tool, batch), tally in zip(jobs, tallies)
                if batch.language == language and (batch.kind == "racy") == (title == "Racy")
            ]
            number = sum(len(batch.names) for tool, batch, _ in row if tool == "check")
            cells = [cell([tally for used, _, tally in row if used == tool]) for tool in TOOLS]
            print(f"| {title}, {name} | {number} | " + " | ".join(cells) + " |")


if __name__ == "__main__":
    main()
