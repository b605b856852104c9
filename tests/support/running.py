"""For tests that do something to `trace` or `check` while it runs."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

from support.harness import PROGRAM, ROOT, ProgramTest, execute, validate

PATIENCE_S = 120


def wait_until(condition, period_s=0.02):
    """Returns the condition's first true value."""
    deadline = time.monotonic() + PATIENCE_S
    while time.monotonic() < deadline:
        value = condition()
        if value:
            return value
        time.sleep(period_s)
    raise AssertionError("it never happened")


def state_of(pid):
    """The fields of /proc/PID/stat from the state on, or none once the process has ended."""
    with contextlib.suppress(OSError):
        fields = Path("/proc", str(pid), "stat").read_bytes().rsplit(b") ", 1)[1].split()
        return [] if fields[0] in b"ZX" else fields
    return []


def kill(pid, number=signal.SIGKILL):
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, number)


def finding(report, name):
    (found,) = [one for one in report["findings"] if one["id"] == name]
    return found["message"]


class RunningTest(ProgramTest):
    """Each test has a state folder and a temporary folder of its own, which only it may enter."""

    def setUp(self):
        super().setUp()
        self.state, self.temporary = self.folder / "state/jetson-xfer", self.folder / "tmp"
        self.temporary.mkdir()
        self.env = {"XDG_STATE_HOME": str(self.state.parent), "TMPDIR": str(self.temporary)}
        script = shutil.copy(str(ROOT / "tests/programs/lifecycles.py"), str(self.folder))
        self.program = (sys.executable, script)

    def shell(self, script):
        """In the script, "$@" is the program."""
        return ("sh", "-c", script, "sh") + self.program

    def start(self, *words, **options):
        """Starts the tool in a session of its own. What it prints goes to the file `log`."""
        with open(str(self.folder / "log"), "wb") as log:
            options = dict({"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}, **options)
            tool = subprocess.Popen(
                [str(word) for word in (PROGRAM,) + words],
                cwd=str(self.folder),
                env=dict(os.environ, **self.env),
                start_new_session=True,
                **options,
            )
        self.addCleanup(tool.wait)
        self.addCleanup(tool.kill)
        return tool

    def log(self):
        return (self.folder / "log").read_text(encoding="utf-8")

    def pid_in(self, name):
        path = self.folder / name
        return int(wait_until(lambda: path.exists() and path.read_text()))

    def wait_until_recorded(self):
        """Returns the place of the run's recording, once that has some of the program's work."""

        def recorded():
            for path in self.state.glob("*.jxr"):
                report = json.loads(execute([PROGRAM, "report", path, "--json=-"]).stdout or "{}")
                if report.get("results") or report.get("watched", {}).get("transfers"):
                    return path
            return None

        return wait_until(recorded, period_s=0.4)

    def saved(self, tool, code=0):
        """Waits for a tool that was given --json=a.json, and returns its report."""
        self.assertEqual(tool.wait(PATIENCE_S), code, self.log())
        report = json.loads((self.folder / "a.json").read_text())
        validate(report)
        return report

    def outcome(self, command, *program, code=0):
        return self.saved(self.start(command, "--json=a.json", "--", *program), code)
