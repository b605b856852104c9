#!/usr/bin/env python3
"""What `bench` gains by holding its core: how far its runs' medians spread, held and not.

Benchmarks of each kind take turns. The spread is the standard deviation of all the runs' medians
over their mean.
"""

import argparse
import json
import statistics
import subprocess
from collections import defaultdict
from typing import DefaultDict, List, Tuple

FIGURES = {"Consumed": "samples_us", "Delivered": "delivered_us"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", help="the jetson-xfer to measure")
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--runs", default="5", help="in each benchmark")
    arguments = parser.parse_args()
    command = [arguments.program, "bench", "--strategy=pageable,pinned,mapped", "--inference=0"]
    command += ["--seconds=0.25", "--runs", arguments.runs, "--json=-"]
    medians: DefaultDict[Tuple[str, str, str], List[float]] = defaultdict(list)
    for _ in range(arguments.rounds):
        for kind, words in ("held", []), ("any", ["--core=any"]):
            for row in json.loads(subprocess.check_output(command + words))["results"]:
                for figure, key in FIGURES.items():
                    runs = [statistics.median(run[key]) for run in row["runs"]]
                    medians[row["id"], figure, kind] += runs
    for (row_id, figure, kind), runs in sorted(medians.items()):
        mean = statistics.mean(runs)
        spread = statistics.stdev(runs) / mean
        print(
            f"{row_id:14} {figure:10} {kind:5} {mean:6.1f} us, spread {spread:.1%} of {len(runs)}"
        )


if __name__ == "__main__":
    main()
