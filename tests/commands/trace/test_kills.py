"""Kills the program, and then the tool, at seeded random moments of a run on the fake driver."""

import contextlib
import json
import os
import random
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from support.harness import PROGRAM, ProgramTest, execute, use_fake_driver, users_program
from support.running import PATIENCE_S, kill, state_of, wait_until

# The matrix runs the tests again, unoptimised, on JetPack 4's Python. A sample is enough there.
MOMENTS = 200 if sys.version_info >= (3, 7) else 20
AT_ONCE = 8
# The script outlives its child and exits 0, so only the tool's own watch can tell of the kill.
SCRIPT = '"$0" endless & echo $! >pid; wait; true'


def setUpModule():
    use_fake_driver()


def session_of(leader):
    """The living processes that a tool started, whoever has adopted them, with their names."""
    found = {}
    for pid in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError):
            if os.getsid(int(pid)) == leader and state_of(pid):
                found[int(pid)] = Path("/proc", pid, "comm").read_text().strip()
    return found


class Trial:
    def __init__(self, folder, seed):
        self.folder, self.random = folder, random.Random(seed)
        folder.mkdir()
        words = [
            self.random.choice(["trace", "check"]),
            self.random.choice(["--inject=auto", "--inject=proxy"]),
            "--json=a.json",
        ] + ["--record=a.jxr"] * self.random.randrange(2)
        with open(str(folder / "log"), "wb") as log:
            self.tool = subprocess.Popen(
                [PROGRAM] + words + ["--", "sh", "-c", SCRIPT, str(users_program("planted"))],
                cwd=str(folder),
                env=dict(os.environ, XDG_STATE_HOME=str(folder), TMPDIR=str(folder), FAKE_SLOW="1"),
                stdout=log,
                stderr=log,
                start_new_session=True,
            )

    def pause(self, longest_s):
        """Short pauses are the likelier, since most changes of state come close together."""
        time.sleep(longest_s * self.random.random() ** 3)

    def kill_program(self):
        path = self.folder / "pid"
        pid = int(wait_until(lambda: path.exists() and path.read_text(), period_s=0.005))
        self.pause(0.8)
        kill(pid)

    def read(self, path):
        return execute([PROGRAM, "report", path, "--json=-"], cwd=str(self.folder))


class Kills(ProgramTest):
    def at_each_moment(self, act):
        def try_one(seed):
            trial = Trial(self.folder / str(seed), seed)
            try:
                return act(trial)
            except AssertionError as error:
                log = (trial.folder / "log").read_text()
                raise AssertionError("seed {}: {}\n{}".format(seed, error, log)) from error
            finally:
                for pid in session_of(trial.tool.pid):
                    kill(pid)
                trial.tool.wait()

        with ThreadPoolExecutor(AT_ONCE) as pool:
            return set(pool.map(try_one, range(MOMENTS)))

    def assert_not_clean(self, report):
        ids = {finding["id"] for finding in report["findings"]}
        self.assertTrue(ids & {"incomplete", "nothing-recorded"}, ids)
        self.assertTrue(not report["complete"] or "nothing-recorded" in ids, ids)
        return "nothing" if "nothing-recorded" in ids else "part"

    def test_the_program(self):
        def act(trial):
            trial.kill_program()
            self.assertEqual(trial.tool.wait(PATIENCE_S), 4)
            self.assertEqual(session_of(trial.tool.pid), {})
            left = {path.name for path in trial.folder.glob("**/*")}
            self.assertEqual(left - {"a.jxr"}, {"a.json", "jetson-xfer", "log", "pid"})
            return self.assert_not_clean(json.loads((trial.folder / "a.json").read_text()))

        self.assertIn("part", self.at_each_moment(act))

    def test_the_tool(self):
        """Half the kills come just after the program's, while the tool writes its files."""

        def act(trial):
            if trial.random.randrange(2):
                trial.kill_program()
                trial.pause(0.1)
            else:
                trial.pause(1.5)
            trial.tool.kill()
            trial.tool.wait()
            wait_until(lambda: "jetson-xfer" not in session_of(trial.tool.pid).values())
            files = [*trial.folder.glob("a.j*"), *trial.folder.glob("jetson-xfer/*.jxr")]
            outcome = "no file"
            for path in filter(Path.exists, files):
                done = trial.read(path)
                if done.returncode == 0:
                    outcome = self.assert_not_clean(json.loads(done.stdout))
                    continue
                self.assertRegex(done.stderr, "file is empty|truncated before its first record")
                self.assertEqual((done.returncode, path.parent.name), (2, "jetson-xfer"))
            return outcome

        self.assertIn("part", self.at_each_moment(act))
