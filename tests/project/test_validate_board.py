"""What validate-board does when a step fails, hangs or is interrupted. A script is the program."""

import os
import signal
import subprocess
import sys
import tarfile

from support.harness import ROOT, ProgramTest, execute

FAKE = """#!/bin/sh
case $1 in
  doctor) echo '{"machine": {"board": "A board"}, "results": [{"id": "gpu", "status": "yes"},
    {"id": "trace/cupti", "status": "'"${CUPTI:-yes}"'", "reason": "needs root"}]}' > doctor.json ;;
  bench) echo "cannot open /home/alice/a.npy"; exit 5 ;;
  sweep) echo started > "$STARTED"; sleep 100 ;;
  check) exit "${CHECK:-1}" ;;
esac
"""


class ValidateBoard(ProgramTest):
    def command(self, *words):
        program = self.write("jetson-xfer", FAKE)
        program.chmod(0o755)
        script = ROOT / "scripts/validate_board.py"
        return [sys.executable, "-B", str(script), "--program", str(program), *words]

    def validate(self, *words, code, **env):
        env.setdefault("STARTED", os.devnull)
        done = execute(self.command("--output=a.tgz", *words), cwd=str(self.folder), env=env)
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        return done

    def archived(self, name, archive="a.tgz"):
        with tarfile.open(str(self.folder / archive)) as opened:
            self.assertEqual({(entry.uname, entry.uid) for entry in opened}, {("", 0)})
            return opened.extractfile("jetson-xfer-validation/" + name).read().decode()

    def test_it_goes_on_after_a_failure_or_a_hang(self):
        self.validate("--limit=2", "bench", "sweep", "check", "test-kernels", code=1)
        self.assertRegex(
            self.archived("summary.txt"),
            r"(?s)A board.*bench +FAILED.*exit 5.*sweep +FAILED.*not done after 2 s.*check +passed"
            r".*has no gpu-tests.*2 passed, 3 failed",
        )
        self.assertEqual(self.archived("bench.log"), "cannot open ~/a.npy\n")

    def test_a_check_that_misses_the_race_fails(self):
        self.validate("check", code=0)
        self.validate("check", code=1, CHECK="0")

    def test_without_root_it_tries_the_proxy_and_says_how_to_try_cupti(self):
        self.assertIn("sudo", self.validate("check", "check-proxy", code=3, CUPTI="no").stderr)
        self.assertRegex(self.archived("summary.txt"), "check +skipped.*\ncheck-proxy +passed")

    def test_trace_and_check_and_their_tests_run_both_ways(self):
        steps = self.validate("--list", code=0).stdout.split()
        for step in ["trace", "check", "test-trace", "test-check", "test-lines", "test-blocking"]:
            self.assertLessEqual({step, step + "-proxy"}, set(steps))

    def test_an_interrupt_leaves_the_archive(self):
        earlier = self.write("jetson-xfer-validation-1.tar.gz", "earlier")
        started = self.folder / "started"
        os.mkfifo(str(started))
        with subprocess.Popen(
            self.command("sweep", "check"),
            cwd=str(self.folder),
            env=dict(os.environ, STARTED=str(started)),
            stdout=subprocess.DEVNULL,
        ) as process:
            started.read_text()
            process.send_signal(signal.SIGTERM)
        self.assertEqual(process.returncode, 4)
        summary = self.archived("summary.txt", "jetson-xfer-validation-2.tar.gz")
        self.assertRegex(summary, r"doctor +passed.*\nsweep +interrupted.*\ncheck +not run")
        self.assertEqual(earlier.read_text(), "earlier")

    def test_bad_usage(self):
        self.assertIn("unknown step", self.validate("benhc", code=2).stderr)
        self.assertIn("cannot write", self.validate("--output=no/a.tgz", code=2).stderr)
