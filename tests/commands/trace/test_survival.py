"""A run outlasts what happens to its terminal, its disk and the tool itself, on the fake driver."""

import fcntl
import gzip
import json
import os
import pty
import signal
import subprocess
import termios
from pathlib import Path

from support import planted
from support.harness import PROGRAM, execute, use_fake_driver
from support.running import RunningTest, finding, kill, state_of, wait_until

RECORDING = Path(__file__).resolve().with_name("v2") / "stopped.jxr"
BOTH_FILES = ("--json=a.json", "--record=a.jxr", "--")


def setUpModule():
    use_fake_driver()


class HangUp(RunningTest):
    def assert_saved_and_stopped(self, tool, program):
        report = self.saved(tool)
        self.assertEqual(self.report_of("report", "a.jxr"), report)
        self.assertEqual((report["complete"], state_of(program)), (True, []))

    def test_a_terminal_that_goes_away(self):
        ours, theirs = pty.openpty()
        tool = self.start(
            "trace",
            *BOTH_FILES,
            *self.program,
            "endless",
            stdin=theirs,
            stdout=theirs,
            stderr=theirs,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        os.close(theirs)
        program = self.pid_in("ready")
        os.close(ours)
        self.assert_saved_and_stopped(tool, program)

    def test_an_output_pipe_that_is_closed(self):
        tool = self.start("check", *BOTH_FILES, *self.program, "endless", stdout=subprocess.PIPE)
        program = self.pid_in("ready")
        tool.stdout.close()
        self.assert_saved_and_stopped(tool, program)

    def test_with_no_file_asked_for_the_recording_is_kept(self):
        tool = self.start("trace", "--", *self.program, "correct", stdout=subprocess.PIPE)
        tool.stdout.close()
        self.assertEqual(tool.wait(), 5)
        (kept,) = self.state.iterdir()
        self.assertIn(str(kept), self.log())
        self.assertTrue(self.report_of("report", kept)["complete"])

    def test_under_nohup_the_run_goes_on(self):
        def ignore():
            signal.signal(signal.SIGHUP, signal.SIG_IGN)

        tool = self.start("trace", *BOTH_FILES, *self.program, "endless", preexec_fn=ignore)
        self.pid_in("ready")
        os.killpg(tool.pid, signal.SIGHUP)
        self.wait_until_recorded()
        (self.folder / "ready").unlink()
        (run,) = self.saved(tool)["runs"]
        self.assertEqual((run["stopped"], run["exit_status"]), (False, 0))


class Leftovers(RunningTest):
    def test_only_the_latest_five_stay_and_nothing_else_is_touched(self):
        for number in range(7, 14):
            self.write("state/jetson-xfer/run-{}.jxr".format(number), RECORDING.read_bytes())
        self.write("state/jetson-xfer/mine.jxr", "mine")
        self.outcome("trace", *self.program, "correct")
        self.assertRegex(self.log(), "run-13.jxr shows it.* has 4 more")
        kept = ["run-{}.jxr".format(number) for number in range(9, 14)]
        self.assertCountEqual(os.listdir(str(self.state)), kept + ["mine.jxr"])

    def test_a_run_that_is_going_on_is_no_leftover(self):
        tool = self.start("trace", *BOTH_FILES, *self.program, "endless")
        self.pid_in("ready")
        self.assertEqual(self.run_program("trace", "--", "true", env=self.env, code=4).stderr, "")
        tool.terminate()
        self.assertTrue(self.saved(tool)["complete"])

    def test_the_unfinished_file_of_a_killed_run_is_named_and_the_old_file_stays(self):
        self.write("a.jxr", "the last run")
        tool = self.start("check", *BOTH_FILES, *self.program, "endless")
        draft = self.wait_until_recorded().resolve()
        tool.kill()
        tool.wait()
        self.outcome("trace", "true", code=4)
        self.assertIn("report {} shows it".format(draft), self.log())
        self.assertFalse(self.report_of("report", draft)["complete"])
        self.assertEqual((self.folder / "a.jxr").read_text(), "the last run")

    def test_zeros_where_the_power_failed_are_the_recordings_end(self):
        part = RECORDING.read_bytes()[:20000]
        report = self.report_of("report", "-", stdin=part + bytes(100000))
        self.assertEqual(report, self.report_of("report", "-", stdin=part))

    def test_no_state_folder_costs_only_a_warning(self):
        self.write("state", "a file is in the way")
        self.assertTrue(self.outcome("trace", *self.program, "correct")["complete"])
        self.assertIn("XDG_STATE_HOME", self.log())


class FullDisk(RunningTest):
    def on_small_disk(self, command, *options):
        """The program fills the folder `disk` once its first frames have been recorded."""
        (self.folder / "disk").mkdir()
        mount = (
            "unshare",
            "-rm",
            "sh",
            "-c",
            'mount -t tmpfs -o size=256k x disk && exec "$@"',
            "-",
        )
        if execute(mount + ("true",), cwd=str(self.folder)).returncode != 0:
            self.skipTest("it needs a mount namespace")
        # The tool frees the records that it has read, which would make room again.
        script = """
            "$@" correct
            while find disk -name 'records-*' -printf '%k\\n' | grep -qvx '[04]'
            do sleep 0.02; done
            cat /dev/zero >disk/filler 2>/dev/null; "$@" long; echo ran on"""
        words = (PROGRAM, command, "--json=a.json") + options + ("--",) + self.shell(script)
        done = execute(mount + words, cwd=str(self.folder), env=self.env)
        self.assertIn("ran on", done.stdout)
        return done, json.loads((self.folder / "a.json").read_text())

    def test_under_the_temporary_folder(self):
        self.env["TMPDIR"] = str(self.folder / "disk")
        done, report = self.on_small_disk("trace")
        self.assertEqual(done.returncode, 4)
        self.assertIn("No space left on device", finding(report, "records-lost"))
        self.assertNotIn("incomplete", planted.ids(report))
        self.assertGreater(planted.line_named(report, "sync")["calls"], 0)

    def test_under_the_recording(self):
        done, report = self.on_small_disk("trace", "--record=disk/a.jxr")
        self.assertEqual((done.returncode, report["complete"]), (5, True))
        self.assertRegex(done.stderr, "No space left on device.*report disk/a.jxr shows it")

    def test_under_the_state_folder(self):
        self.env["XDG_STATE_HOME"] = str(self.folder / "disk")
        done, report = self.on_small_disk("trace")
        self.assertEqual((done.returncode, report["complete"]), (0, True))
        self.assertRegex(done.stderr, "(nearly full|No space left).*The run goes on")


class LongAnalysis(RunningTest):
    def test_it_shows_progress_and_an_interrupt_gives_what_was_read(self):
        """The input is a pipe that stays open, so the analysis lasts as long as we like."""
        head, compressed = RECORDING.read_bytes().split(b"\n\2", 1)
        records = gzip.decompress(compressed)
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.env["TERM"] = "xterm"
        tool = self.start("report", "-", "--json=a.json", stdin=subprocess.PIPE, stderr=theirs)
        self.addCleanup(tool.stdin.close)
        os.close(theirs)
        tool.stdin.write(head + b"\n\2" + gzip.compress(records)[:20000])
        tool.stdin.flush()
        self.assertIn(b"analysing", os.read(ours, 200))
        tool.send_signal(signal.SIGINT)
        report = self.saved(tool, 4)
        self.assertIn("interrupted", finding(report, "incomplete"))
        self.assertGreater(planted.line_named(report, "endless")["calls"], 100)


class Descendants(RunningTest):
    def test_one_that_never_uses_cuda_is_named_and_left_alone(self):
        report = self.outcome("check", *self.shell('sleep 600 & echo $! >pid; "$@" correct'))
        sleeper = self.pid_in("pid")
        self.addCleanup(kill, sleeper)
        self.assertIn("sleep (pid {})".format(sleeper), finding(report, "not-followed"))
        self.assertTrue(state_of(sleeper))

    def test_seconds_stops_one_that_uses_cuda(self):
        program = self.shell('"$@" endless & while ! [ -e ready ]; do sleep 0.02; done')
        report = self.saved(self.start("check", "--seconds=3", "--json=a.json", "--", *program))
        self.assertEqual((report["complete"], state_of(self.pid_in("ready"))), (True, []))

    def test_the_programs_failure_outlasts_the_stop_of_its_child(self):
        program = self.shell('echo $$ >pid; "$@" endless & exit 7')
        tool = self.start("trace", "--json=a.json", "--", *program)
        self.pid_in("ready")
        wait_until(lambda: "following" in self.log())
        tool.terminate()
        self.assertEqual(self.saved(tool, 5)["runs"][0]["exit_status"], 7)


class Sanitizer(RunningTest):
    def test_check_refuses_it_and_trace_does_not(self):
        source = self.write("app.c", "int main(void) { return 0; }")
        if execute(["cc", "-fsanitize=address", source, "-o", self.folder / "app"]).returncode:
            self.skipTest("there is no AddressSanitizer")
        self.assert_refused(["check", "--", "sh", "-c", "./app; true"], "'app'", "AddressSanitizer")
        report = self.report_of("trace", "--", "./app", code=4)
        self.assertEqual(report["runs"][0]["exit_status"], 0)
