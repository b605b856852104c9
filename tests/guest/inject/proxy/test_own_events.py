"""The tool's own events change nothing for the program, on the fake driver, as a Tegra too."""

import json
import signal
import sys
from pathlib import Path

from support import corpus
from support.harness import PROGRAM, ProgramTest, execute, use_fake_driver, users_program

PROGRAMS = [sys.executable, Path(__file__).with_name("stream_programs.py")]
TEGRA = {"FAKE_TEGRA": "1"}


def setUpModule():
    use_fake_driver()


class Unchanged(ProgramTest):
    def answers(self, *command, env=None):
        done = execute(command, env=env)
        self.assertTrue(done.stdout.startswith("[["), done.stdout + done.stderr)
        return json.loads(done.stdout.splitlines()[0])

    def assert_unchanged(self, kind, env=None):
        plain = self.answers(*PROGRAMS, kind, env=env)
        self.assertGreater(len({answer for answers in plain for answer in answers}), 1)
        for command in ["trace", "check"]:
            tool = [PROGRAM, command, "--inject=proxy", "--"]
            under_tool = self.answers(*tool, *PROGRAMS, kind, json.dumps(plain), env=env)
            changed = [seed for seed, answers in enumerate(plain) if answers != under_tool[seed]]
            self.assertEqual(changed, [], command)

    def test_no_wait_is_added(self):
        self.assert_unchanged("held")

    def test_no_event_goes_into_a_capture(self):
        self.assert_unchanged("captured")

    def test_managed_memory_opens_and_shuts_as_without_it(self):
        self.assert_unchanged("managed", TEGRA)


class OnATegra(ProgramTest):
    def report(self, command, *program, code):
        return self.report_of(command, "--inject=proxy", "--", *program, env=TEGRA, code=code)

    def test_correct_programs_survive(self):
        correct = corpus.CORRECT[0].command(users_program(""))
        for program in [correct, [users_program("racy"), "fixed", "managed", "attached", "busy"]]:
            for command in ["trace", "check"]:
                self.assertTrue(self.report(command, *program, code=0)["complete"])

    def test_faulty_programs_still_fault(self):
        for name in ["managed", "busy"]:
            program = [users_program("racy"), name]
            self.assertEqual(execute(program, env=TEGRA).returncode, -signal.SIGSEGV)
            self.assertEqual(self.report("trace", *program, code=5)["runs"][0]["signal"], 11)
            report = self.report("check", *program, code=1)
            self.assertEqual(report["results"][0]["finding"], "managed-touched-while-busy")
            self.assertIn("program-failed", [finding["id"] for finding in report["findings"]])
