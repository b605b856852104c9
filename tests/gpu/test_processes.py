"""`trace` and `check` follow every process of a program, and say so where they could not."""

import json
import os
import signal
import subprocess
import sys
import unittest

from support import planted
from support.harness import assert_way, only_with_cupti, require_gpu, use_way
from support.running import RunningTest, finding, kill, state_of, wait_until

FRAMES = 20
LEND_ENVIRONMENT = """import json, os, time
print(json.dumps(dict(os.environ)), flush=True)
while not os.path.exists("ready"):
    time.sleep(0.02)
"""


def setUpModule():
    require_gpu()
    use_way()


def syncs_in(report):
    row = planted.line_named(report, "sync")
    return row["calls"] + row["startup_calls"] + row["after_loop_calls"]


class Followed(RunningTest):
    def assert_race_is_found(self, *program):
        report = self.outcome("check", *program, code=1)
        assert_way(self, report)
        (row,) = report["results"]
        self.assertRegex(row["text"] + row["other_text"], "# early.*# by")
        self.assertTrue(report["complete"])
        return report

    def test_a_program_that_goes_into_the_background(self):
        self.assert_race_is_found(*self.program, "daemon")
        self.assertEqual(syncs_in(self.outcome("trace", *self.program, "daemon")), FRAMES)

    def test_a_child_that_starts_cuda_after_its_script_has_gone(self):
        self.assert_race_is_found(*self.shell('(sleep 0.3; "$@" racy) &'))

    @unittest.skipIf(os.geteuid() != 0, "it needs root")
    def test_a_program_that_drops_root(self):
        self.assert_race_is_found(*self.program, "drop-root")
        self.assertEqual(syncs_in(self.outcome("trace", *self.program, "drop-root")), 2 * FRAMES)

    def test_a_launchers_nodes_are_all_recorded_and_stopped(self):
        tool = self.start("trace", "--json=a.json", "--", *self.program, "launcher")
        nodes = [self.pid_in("a"), self.pid_in("b")]
        tool.terminate()
        report = self.saved(tool)
        self.assertEqual((report["complete"], report["runs"][0]["processes"]), (True, 2))
        self.assertEqual([state_of(node) for node in nodes], [[], []])


class SeenToTheEnd(RunningTest):
    def test_workers_by_fork_and_by_spawn(self):
        for method in ["fork", "spawn"]:
            report = self.outcome("trace", *self.program, "workers", method)
            self.assertEqual((report["runs"][0]["processes"], syncs_in(report)), (2, 2 * FRAMES))
            watched = self.outcome("check", *self.program, "workers", method)["watched"]
            self.assertEqual((watched["processes"], watched["transfers"]), (2, 2 * FRAMES))

    @only_with_cupti
    def test_workers_with_nothing_preloaded(self):
        words = ("--inject=driver", "--json=a.json", "--", *self.program, "workers", "fork")
        self.assertEqual(syncs_in(self.saved(self.start("trace", *words))), 2 * FRAMES)

    def test_the_other_ways_to_leave_without_clean_up(self):
        for function in ["_Exit", "quick_exit"]:
            report = self.outcome("trace", *self.program, "leave", function)
            self.assertEqual(syncs_in(report), FRAMES)


class NeverFalselyClean(RunningTest):
    def test_a_child_that_someone_else_kills(self):
        for command in ["check", "trace"]:
            tool = self.start(command, "--json=a.json", "--", *self.shell('"$@" endless; true'))
            child = self.pid_in("ready")
            kill(child)
            message = finding(self.saved(tool, 4), "incomplete")
            self.assertRegex(message, r"\(pid {}\) used CUDA, and was killed".format(child))
            (self.folder / "ready").unlink()

    def test_a_process_that_is_still_running(self):
        """The process is ours and not the program's, as when a service manager starts it."""
        words = ("check", "--json=a.json", "--", sys.executable, "-c", LEND_ENVIRONMENT)
        tool = self.start(*words, stdout=subprocess.PIPE)
        self.addCleanup(tool.stdout.close)
        lent = json.loads(tool.stdout.readline().decode())
        service = subprocess.Popen(self.program + ("endless",), env=lent, cwd=str(self.folder))
        self.addCleanup(service.wait)
        self.addCleanup(service.kill)
        message = finding(self.saved(tool, 4), "incomplete")
        self.assertRegex(message, r"\(pid {}\) used CUDA, and was still".format(service.pid))
        self.assertIsNone(service.poll())

    def test_a_process_that_can_no_longer_write(self):
        program = self.shell('"$@" no-room | cat')
        self.assertIn(
            "File too large", finding(self.outcome("check", *program, code=4), "records-lost")
        )
        self.assertIn("ran to its end", self.log())


class Survives(RunningTest):
    def test_a_hang_up_of_the_whole_session(self):
        for command in ["trace", "check"]:
            words = ("--json=a.json", "--record=a.jxr", "--", *self.program, "endless")
            tool = self.start(command, *words)
            program = self.pid_in("ready")
            self.wait_until_recorded()
            os.killpg(tool.pid, signal.SIGHUP)
            report = self.saved(tool)
            self.assertEqual(self.report_of("report", "a.jxr"), report)
            self.assertEqual((state_of(program), list(self.state.iterdir())), ([], []))
            (self.folder / "ready").unlink()

    def test_a_killed_tool_leaves_its_recording_and_no_program(self):
        tool = self.start("trace", "--", *self.program, "endless")
        program = self.pid_in("ready")
        kept = self.wait_until_recorded()
        tool.kill()
        wait_until(lambda: not state_of(program))
        report = self.report_of("report", kept)
        self.assertIn("truncated", finding(report, "incomplete"))
        self.assertGreater(syncs_in(report), 0)
        self.outcome("trace", "true", code=4)
        self.assertIn("jetson-xfer report {}".format(kept), self.log())
        self.assertEqual(list(self.temporary.iterdir()), [])
