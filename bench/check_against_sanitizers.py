#!/usr/bin/env python3
"""Runs check's corpus under check and under the sanitizers, and prints what each reported."""

import argparse
import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Dict, List, Optional, Tuple

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests" / "support"))
import corpus  # noqa: E402

SANITIZERS = ["memcheck", "racecheck", "initcheck", "synccheck"]
TOOLS = ["check"] + SANITIZERS + ["PyTorch's"]
LANGUAGES = {"cpp": "CUDA C++", "torch": "PyTorch", "cupy": "CuPy"}


def output_of(command: List[str], **variables: str) -> str:
    environment = dict(os.environ, **variables)
    done = subprocess.run(command, capture_output=True, text=True, env=environment, check=False)
    return done.stdout + "\n" + done.stderr


def certain_under_check(batch: corpus.Batch, build: Path) -> int:
    check = [str(build / "jetson-xfer"), "check", "--json=-", *batch.options, "--"]
    report, _ = json.JSONDecoder().raw_decode(output_of(check + batch.command(build)))
    return sum(row["certainty"] == "certain" for row in report["results"])


def flagged(tool: str, batch: corpus.Batch, build: Path) -> List[str]:
    """The programs that a sanitizer reports, found by halving a batch that it reports."""
    if tool in SANITIZERS:
        # A failed query is how a program polls, and no error.
        sanitizer = ["compute-sanitizer", "--tool", tool, "--report-api-errors", "no"]
        text = output_of(sanitizer + batch.command(build))
        summary = re.search(r"(?:ERROR|RACECHECK) SUMMARY: (\d+)", text)
        reports = summary is not None and summary.group(1) != "0"
    else:
        text = output_of(batch.command(build), TORCH_CUDA_SANITIZER="1")
        reports = "CSAN detected" in text
    if not reports and "ran to its end" not in text:
        print(f"{tool} could not run {batch}:\n{text[-1500:]}", file=sys.stderr)
        return ["(did not run)"]
    if not reports:
        return []
    if len(batch.names) == 1:
        print(f"{tool} on {batch}:\n{text[:700]}", file=sys.stderr)
        return list(batch.names)
    middle = len(batch.names) // 2
    halves = [
        batch._replace(names=batch.names[:middle]),
        batch._replace(names=batch.names[middle:]),
    ]
    return [name for half in halves for name in flagged(tool, half, build)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "build", type=Path, help="the folder that holds jetson-xfer, racy and correct"
    )
    build = parser.parse_args().build.resolve()

    def run(job: Tuple[str, corpus.Batch]) -> Optional[List[str]]:
        tool, batch = job
        if tool == "check":
            return [""] * certain_under_check(batch, build)
        return (
            flagged(tool, batch, build) if tool in SANITIZERS or batch.language == "torch" else None
        )

    jobs = [(tool, batch) for batch in reversed(corpus.BATCHES) for tool in TOOLS]
    cells: Dict[Tuple[bool, str], Dict[str, List[str]]] = {}
    for (tool, batch), names in zip(jobs, corpus.side_by_side(run, jobs)):
        row = cells.setdefault((batch.kind != "racy", batch.language), {})
        if names is not None:
            row.setdefault(tool, []).extend(names)
        if tool == "check":
            row.setdefault("Number", []).extend([""] * len(batch.names))

    columns = ["Number"] + TOOLS
    print("| Programs | " + " | ".join(columns) + " |\n" + "|---" * (len(columns) + 1) + "|")
    for (is_correct, language), row in sorted(cells.items()):
        texts = [" ".join([str(len(row[c]))] + row[c]).strip() if c in row else "" for c in columns]
        title = f"{'Correct' if is_correct else 'Racy'}, {LANGUAGES[language]}"
        print("| " + " | ".join([title] + texts) + " |")


if __name__ == "__main__":
    main()
