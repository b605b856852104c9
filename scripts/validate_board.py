"""Runs every command and every GPU test, and leaves one archive to attach to an issue.

It goes on after a failure, and the archive is whole after every step, so Ctrl-C loses nothing.
trace and check are tried through both ways in. It exits 0 if every step passed, 1 if one failed,
3 with no GPU or no CUPTI to use, and 4 if it was interrupted or skipped a whole step.
"""

import argparse
import getpass
import importlib.util
import io
import itertools
import json
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
import tarfile
import tempfile
import time
from pathlib import Path
from typing import Any, Dict, List, NamedTuple, Optional, Sequence, Tuple

# This runs on JetPack 4's Python 3.6, with nothing installed.

ROOT = Path(__file__).resolve().parents[1]
SCRIPT = shlex.quote(str(ROOT / "scripts/validate-board"))
NAME = "jetson-xfer-validation"
SKIPPED = 77


class Step(NamedTuple):
    name: str
    command: List[str]
    good_exits: Tuple[int, ...] = (0,)
    way: str = ""  # "cupti" or "proxy", for a step that is run once for each


def all_steps(program: Path) -> List[Step]:
    """The quick and the most telling come first. They run in the archive's folder."""

    def run(name: str, line: str, *good_exits: int, on: Sequence[str] = ()) -> Step:
        words = [str(program), *line.split(), "--json", f"{name}.json"]
        return Step(name, words + (["--", *on] if on else []), good_exits or (0,))

    def both_ways(step: Step) -> List[Step]:
        return [step._replace(way="cupti"), step._replace(name=f"{step.name}-proxy", way="proxy")]

    def tests_in(path: Path) -> List[Step]:
        step = Step(path.stem.replace("_", "-"), python + [f"gpu/{path.name}"])
        return both_ways(step) if b"use_way()" in path.read_bytes() else [step]

    planted = [str(program.with_name("planted")), "wait-billed-to-copy"]
    racy = [str(program.with_name("racy")), "download"]
    python = [sys.executable, "-B", str(ROOT / "tests/run.py"), str(program)]
    return [
        run("doctor", "doctor --capture board"),
        run("bench", "bench"),
        run("sweep", "sweep --runs 3"),
        run("scenario", "scenario run stale-mapped-read"),
        run("trace", "trace --inject driver --record trace.jxr", on=planted)._replace(way="cupti"),
        run("check", "check --inject driver", 1, on=racy)._replace(way="cupti"),
        run("trace-proxy", "trace --inject proxy --record trace-proxy.jxr", on=planted),
        run("check-proxy", "check --inject proxy", 1, on=racy),
        run("report", "report trace-proxy.jxr"),
        run("compare", "compare bench.json bench.json", 0, 4),  # 4 is inconclusive
        Step("test-kernels", [str(program.with_name("gpu-tests"))]),
        *(step for path in sorted(ROOT.glob("tests/gpu/test_*.py")) for step in tests_in(path)),
    ]


def without_names(text: str) -> str:
    """A board is often called "nano", and its user too, so each goes only where it is used so."""
    text = text.replace(str(ROOT), "ROOT")
    text = re.sub(r"(/run)?/(home|media)/[^/\s\"',)]+", "~", text)
    if len(str(Path.home())) > 1:
        text = text.replace(f"{Path.home()}/", "~/")
    host, user = socket.gethostname(), os.environ.get("SUDO_USER") or getpass.getuser()
    return (
        text.replace(f"{user}@", "USER@").replace(f"@{host}", "@HOST").replace(f"{host}:", "HOST:")
    )


def stop(process: "subprocess.Popen[bytes]") -> None:
    """Its workers and traced programs are in its group."""
    for ending, patience_s in [(signal.SIGINT, 3), (signal.SIGKILL, 10)]:
        try:
            os.killpg(process.pid, ending)
            process.wait(patience_s)
        except (ProcessLookupError, subprocess.TimeoutExpired):
            pass


class Validation:
    def __init__(self, folder: Path, archive: Path, steps: List[Step], limit_s: float) -> None:
        self.folder, self.archive, self.steps, self.limit_s = folder, archive, steps, limit_s
        self.rows = [{"step": s.name, "outcome": "not run", "note": "", "time": ""} for s in steps]
        self.has_schema = importlib.util.find_spec("jsonschema") is not None
        self.interrupted = False
        self.environment = dict(
            os.environ,
            JX_REQUIRE_GPU="1",
            JX_WITHOUT_SCHEMA="" if self.has_schema else "1",
            JETSON_XFER_SOURCE=str(ROOT),
        )

    def interrupt(self, *_: object) -> None:
        self.interrupted = True

    def perform(self, step: Step) -> Tuple[str, str]:
        """The outcome, and a note on it."""
        log = self.folder / f"{step.name}.log"
        if not os.access(step.command[0], os.X_OK):
            return "FAILED", f"this build has no {Path(step.command[0]).name}"
        if step.way == "cupti" and self.why_no_cupti():
            return "skipped", "CUPTI cannot be used"
        kept = self.folder / ("tests-proxy" if step.way == "proxy" else "tests")
        kept.mkdir(exist_ok=True)
        with log.open("wb") as output:
            process = subprocess.Popen(
                step.command,
                cwd=str(self.folder),
                env=dict(self.environment, JX_KEEP=str(kept), JX_WAY=step.way or "cupti"),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        deadline = time.monotonic() + self.limit_s
        while process.poll() is None and not self.interrupted and time.monotonic() < deadline:
            time.sleep(0.05)
        code = process.poll()
        if code is None:
            stop(process)
        text = without_names(log.read_bytes().decode(errors="replace"))
        log.write_bytes(text.encode())
        if code is None:
            late = ("FAILED", f"not done after {self.limit_s:g} s")
            return ("interrupted", "") if self.interrupted else late
        if code == SKIPPED:
            return "skipped", "no test ran"
        totals = re.findall(r"^(?:OK|FAILED) \((.*)\)$", text, re.MULTILINE)
        if code not in step.good_exits:
            return "FAILED", totals[-1] if totals else f"exit {code}"
        return "passed", totals[-1] if totals else ""

    def doctors_report(self) -> Dict[str, Any]:
        path = self.folder / "doctor.json"
        return dict(json.loads(path.read_bytes().decode())) if path.exists() else {}

    def why_not(self, capability: str) -> Optional[str]:
        rows = self.doctors_report().get("results", [])
        return next(
            (r["reason"] for r in rows if (r["id"], r["status"]) == (capability, "no")), None
        )

    def obstacle(self) -> Optional[str]:
        """What would fail most steps, and is better mended first."""
        reason = self.why_not("gpu")
        return reason and f"no GPU can be used: {reason}. 'jetson-xfer doctor' says more"

    def why_no_cupti(self) -> Optional[str]:
        reason = self.why_not("trace/cupti")
        if reason and "needs root" in reason:
            return f'CUPTI needs root here. Run: sudo -E env PATH="$PATH" {SCRIPT}'
        return reason

    def count(self, outcome: str) -> int:
        return sum(row["outcome"] == outcome for row in self.rows)

    def totals(self) -> str:
        passed, failed = self.count("passed"), self.count("FAILED")
        return f"{passed} passed, {failed} failed, {len(self.rows) - passed - failed} skipped"

    def summary(self) -> str:
        report = self.doctors_report()
        facts = {**report.get("tool", {}), **report.get("machine", {})}
        keys = [
            "version",
            "commit",
            "board",
            "l4t",
            "jetpack",
            "gpu",
            "cuda_runtime",
            "cuda_driver",
        ]
        lines = [f"{key:14}{facts.get(key) or 'unknown'}" for key in keys] + [""]
        lines += ["{step:24} {outcome:12}{time:>7}  {note}".format(**r).rstrip() for r in self.rows]
        if not self.has_schema:
            lines.append("Python has no jsonschema, so reports were not held against the schema.")
        return "\n".join(lines + [self.totals()]) + "\n"

    def save(self) -> None:
        (self.folder / "summary.txt").write_bytes(self.summary().encode())
        draft = self.archive.with_name(f".{self.archive.name}.part")
        with draft.open("wb") as file, tarfile.open(NAME, "w:gz", file, compresslevel=6) as archive:
            for path in sorted(filter(Path.is_file, self.folder.rglob("*"))):
                content = path.read_bytes()
                entry = tarfile.TarInfo(f"{NAME}/{path.relative_to(self.folder)}")  # with no owner
                entry.size, entry.mtime = len(content), int(time.time())
                archive.addfile(entry, io.BytesIO(content))
        if os.geteuid() == 0 and "SUDO_UID" in os.environ:
            os.chown(str(draft), int(os.environ["SUDO_UID"]), int(os.environ.get("SUDO_GID", -1)))
        draft.replace(self.archive)

    def run(self) -> int:
        obstacle = None
        for number, (step, row) in enumerate(zip(self.steps, self.rows), 1):
            if obstacle or self.interrupted:
                break
            print(f"[{number}/{len(self.steps)}] {step.name} ...", end=" ", flush=True)
            start = time.monotonic()
            row["outcome"], row["note"] = self.perform(step)
            row["time"] = f"{time.monotonic() - start:.0f} s"
            self.save()
            print("{outcome} in {time}  {note}".format(**row).rstrip(), flush=True)
            obstacle = self.obstacle() if step.name == "doctor" else None
        print(f"\n{self.summary()}\nPlease attach {self.archive} to an issue, whatever it says.")
        if obstacle:
            print(f"jetson-xfer: cannot go on: {obstacle}", file=sys.stderr)
            return 3
        if self.why_no_cupti() and any(step.way == "cupti" for step in self.steps):
            print(f"jetson-xfer: only the proxy was tried: {self.why_no_cupti()}", file=sys.stderr)
            return 1 if self.count("FAILED") else 3
        return 1 if self.count("FAILED") else 4 if self.count("passed") < len(self.rows) else 0


def unused_name() -> str:
    names = (f"{NAME}-{number}.tar.gz" for number in itertools.count(1))
    return next(name for name in names if not os.path.lexists(name))


def main() -> int:
    parser = argparse.ArgumentParser("validate-board", description=__doc__)
    parser.add_argument("steps", metavar="STEP", nargs="*", help="only these steps, after doctor")
    parser.add_argument("--list", action="store_true", help="name the steps")
    parser.add_argument("--output", metavar="FILE", type=Path, help=f"default: {NAME}-N.tar.gz")
    parser.add_argument(
        "--limit", metavar="SECONDS", type=float, default=1800, help="for one step (default 1800)"
    )
    parser.add_argument("--program", type=Path, required=True, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    steps = all_steps(Path(os.path.abspath(arguments.program)))
    names = [step.name for step in steps]
    if arguments.list:
        print("\n".join(names))
        return 0
    for name in set(arguments.steps) - set(names):
        parser.error(f"unknown step '{name}'; the steps are {', '.join(names)}")
    wanted = {"doctor", *(arguments.steps or names)}
    wanted |= {
        needs for name, needs in [("report", "trace-proxy"), ("compare", "bench")] if name in wanted
    }
    archive = Path(os.path.abspath(arguments.output or unused_name()))
    if archive.exists() and not archive.is_file():
        parser.error(f"cannot write {archive}: it is not a file")
    with tempfile.TemporaryDirectory() as folder:
        chosen = [step for step in steps if step.name in wanted]
        validation = Validation(Path(folder), archive, chosen, arguments.limit)
        for ending in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(ending, validation.interrupt)
        try:
            validation.save()
        except OSError as error:
            parser.error(f"cannot write {archive}: {error.strerror}")
        return validation.run()


if __name__ == "__main__":
    sys.exit(main())
