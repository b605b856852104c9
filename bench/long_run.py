#!/usr/bin/env python3
"""Whether a long `trace` and `check` hold their memory and descriptors flat, on the fake driver.

All four runs, a command by each way in, go side by side. The first half of the time fills the
analysis's window. The exit is 1 if anything then grows from the third quarter to the fourth.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Dict, List, NamedTuple

LOOP = Path(__file__).resolve().parents[1] / "tests/programs/lifecycles.py"
COPIES_A_FRAME = 10  # A frame also sleeps for 5 ms.
SAMPLES = 200
MOST_GROWTH = 1.05
FILES_OPEN_FOR_A_MOMENT = 2


class Usage(NamedTuple):
    mebibytes: float
    descriptors: int


def usage_of(pid: int) -> Usage:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return Usage(pages * os.sysconf("SC_PAGE_SIZE") / 2**20, len(os.listdir(f"/proc/{pid}/fd")))


def peak(samples: List[Usage], quarter: int) -> Usage:
    part = samples[(quarter - 1) * SAMPLES // 4 : quarter * SAMPLES // 4]
    return Usage(max(one.mebibytes for one in part), max(one.descriptors for one in part))


class Run:
    def __init__(self, build: Path, folder: Path, command: str, injection: str) -> None:
        self.name = f"{command} --inject {injection}"
        self.ready = folder / f"{command}-{injection}"
        fake = build / "fake-cuda"
        variables = {
            "LD_LIBRARY_PATH": str(fake),
            "JETSON_XFER_CUPTI": str(fake / "libcupti.so.1"),
            "XDG_STATE_HOME": str(folder),
        }
        loop = [sys.executable, str(LOOP), "endless", str(self.ready), str(COPIES_A_FRAME)]
        self.tool = subprocess.Popen(
            [str(build / "jetson-xfer"), *self.name.split(), "--", *loop],
            env={**os.environ, **variables},
            stdout=subprocess.DEVNULL,
        )
        self.samples: Dict[str, List[Usage]] = {"tool": [], "program": []}

    def sample(self) -> None:
        while not self.ready.exists() and self.tool.poll() is None:
            time.sleep(0.1)
        if self.tool.poll() is not None:
            sys.exit(f"{self.name} exited with {self.tool.returncode}")
        self.samples["tool"].append(usage_of(self.tool.pid))
        self.samples["program"].append(usage_of(int(self.ready.read_text())))

    def print_peaks(self) -> bool:
        """Returns whether they are flat."""
        is_flat = True
        for process, samples in self.samples.items():
            peaks = [peak(samples, quarter) for quarter in range(1, 5)]
            memory = ", ".join(f"{one.mebibytes:.1f}" for one in peaks)
            descriptors = ", ".join(str(one.descriptors) for one in peaks)
            print(f"{self.name}, {process}: {memory} MiB; {descriptors} descriptors")
            is_flat &= peaks[3].mebibytes <= peaks[2].mebibytes * MOST_GROWTH
            is_flat &= peaks[3].descriptors <= peaks[2].descriptors + FILES_OPEN_FOR_A_MOMENT
        return is_flat


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder with jetson-xfer and fake-cuda")
    parser.add_argument("--minutes", type=float, default=10)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        runs = [
            Run(arguments.build.resolve(), Path(folder), command, injection)
            for command in ["trace", "check"]
            for injection in ["driver", "proxy"]
        ]
        try:
            for _ in range(SAMPLES):
                time.sleep(arguments.minutes * 60 / SAMPLES)
                for run in runs:
                    run.sample()
        finally:
            for run in runs:
                run.tool.terminate()
            codes = [run.tool.wait() for run in runs]
    print("The peak in each quarter of the time:")
    grown = [run.name for run in runs if not run.print_peaks()]
    if grown or any(codes):
        sys.exit(f"The exit codes were {codes}, and these grew: {', '.join(grown) or 'none'}")


if __name__ == "__main__":
    main()
