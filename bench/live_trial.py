"""Whether `compare --live` is right on a real GPU: live_trial.py BUILD FOLDER [CASE]...

Five unchanged pairs must pass, and five that do 10% more work must fail. It needs CuPy and PyTorch,
and saves each comparison in FOLDER.
"""

import json
import shlex
import subprocess
import sys
import time
from pathlib import Path

BUILD, FOLDER = Path(sys.argv[1]).resolve(), Path(sys.argv[2])
CLIP = shlex.quote(str(BUILD / "clip"))
LOOP = shlex.join([sys.executable, str(Path(__file__).resolve().with_name("live_loop.py"))])

# A name, the program, and the arguments of the base and of the new one.
CASES = [
    ("cpp-launches", CLIP, "launches launches=200", "launches launches=200"),
    ("cpp-more-launches", CLIP, "launches launches=200", "launches launches=221"),
    ("cpp-mixed", CLIP, "plain gpu=500 cpu=500", "plain gpu=500 cpu=500"),
    ("cpp-slow-frames", CLIP, "plain gpu=980 cpu=0", "plain gpu=980 cpu=0 every=100 stall=10000"),
    ("cpp-decoder", CLIP, "decoded gpu=200 decode=1500", "decoded gpu=200 decode=1500"),
    ("cpp-in-flight", CLIP, "in-flight gpu=1000", "in-flight gpu=1100"),
    ("cupy", LOOP, "cupy 100", "cupy 100"),
    ("cupy-slow-frames", LOOP, "cupy 100", "cupy 100 50 520"),
    ("torch", LOOP, "torch 20", "torch 20"),
    ("torch-more-layers", LOOP, "torch 19", "torch 21"),
]


def is_right(name: str, program: str, base: str, new: str) -> bool:
    path = FOLDER / f"{name}.json"
    command = [str(BUILD / "jetson-xfer"), "compare", "--live", "--json", str(path)]
    start = time.monotonic()
    done = subprocess.run(
        [*command, f"{program} {base}", f"{program} {new}"], stdout=subprocess.DEVNULL
    )
    summary = f"{name:18} exit {done.returncode} in {time.monotonic() - start:4.1f} s"
    if path.exists():
        report = json.loads(path.read_text())
        row = report["results"][0]
        summary += f", {report['new_runs']} pairs: {row['verdict']}"
        if row["low_percent"] is not None:
            summary += " {change_percent:+.1f}% ({low_percent:+.1f} to {high_percent:+.1f})".format(
                **row
            )
    print(summary, flush=True)
    return done.returncode == (0 if base == new else 1)


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    right = [is_right(*case) for case in CASES if case[0] in sys.argv[3:] or not sys.argv[3:]]
    print(f"{sum(right)} of {len(right)} are right")
    sys.exit(0 if all(right) else 1)


if __name__ == "__main__":
    main()
