"""`compare --live` on the fake driver. Each change is far greater than a busy machine's noise."""

import contextlib
import os
import signal
import sys
from pathlib import Path

from support.harness import use_fake_driver, users_program
from support.running import PATIENCE_S, RunningTest, state_of, wait_until

LIVE = ("compare", "--live", "--seconds=600")

LOOP = """import ctypes as c, os, signal, sys
cuda, kernel, us = c.CDLL("libcuda.so.1"), c.c_void_p(), c.c_int(3000)
cuda.cuInit(0)
cuda.cuModuleGetFunction(c.byref(kernel), None, b"network")
exec(sys.argv[1])
parameters = (c.c_void_p * 1)(c.addressof(us))
try:
    while True:
        cuda.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, parameters, None)
        cuda.cuStreamSynchronize(None)
except KeyboardInterrupt:
    open("stopped-%d" % os.getpid(), "w").close()
"""
ONE_AT_A_TIME = """
import fcntl
lock = open("lock", "w")
try:
    fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
except OSError:
    sys.exit("CUDA error: out of memory")
"""
# Its trace takes a third of a second, or 110 frames. So it is taking turns when it fails.
LEAKS = """
def synchronize(stream, real=cuda.cuStreamSynchronize, room=iter(range(200))):
    real(stream)
    if next(room, None) is None:
        sys.exit("CUDA error: out of memory")
cuda.cuStreamSynchronize = synchronize
"""


def setUpModule():
    use_fake_driver()


def clip(words):
    return "{} {}".format(users_program("clip"), words)


class Live(RunningTest):
    def python(self, setup=""):
        self.write("setup.py", setup)
        return "{} {} 'exec(open(\"setup.py\").read())'".format(
            sys.executable, self.write("loop.py", LOOP)
        )

    def programs(self):
        """The states of the processes that run in this test's folder, but for the tool's own."""
        found = []
        for process in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                is_ours = os.readlink(str(process / "cwd")) == str(self.folder.resolve())
                if is_ours and b"JETSON_XFER_TURNS=" in (process / "environ").read_bytes():
                    found += state_of(process.name)[:1]
        return found

    def refusal(self, base, new, code):
        done = self.run_program(*LIVE, base, new, code=code, env=self.env)
        self.assertEqual(done.stdout, "")
        return done.stderr

    def tearDown(self):
        self.assertEqual(self.programs(), [])

    def test_a_slower_line_fails_and_is_named_past_a_loop_of_warm_up(self):
        base, new = (
            clip("plain gpu=4000 cpu=0 warm=110"),
            "TOKEN=hunter2 " + clip("plain gpu=20000 cpu=0"),
        )
        report = self.report_of(
            "compare", "--live", "--seconds=90", base, new, code=1, env=self.env
        )
        frame, line = report["results"][:2]
        self.assertEqual((frame["id"], frame["verdict"]), ("the whole frame", "slower"))
        self.assertGreater(frame["new_us"], 20000)
        self.assertIn("its GPU work, in: network<<<", line["note"])
        self.assertRegex(report["live"]["base_frame_end"], r"common.cuh:\d+$")
        self.assertNotIn("hunter2", str(report))
        self.assertEqual(list(self.temporary.iterdir()), [])

    def test_two_different_programs_are_compared(self):
        words = ("compare", "--live", "--threshold=1000%", "--seconds=60", "--json=a.json")
        text = self.run_program(*words, self.python(), clip("in-flight gpu=3000")).stdout
        self.assertRegex(text, r"^PASS: 1 (same|faster)\.")
        self.assertIn("loop.py:10", text)
        self.assert_fits_a_screen(text, 24)
        self.assertEqual(self.run_program("report", "a.json").stdout, text)
        self.assertGreaterEqual(len(list(self.folder.glob("stopped-*"))), 3)

    def test_a_new_program_that_fails_fails_the_gate_and_a_base_is_an_error(self):
        failing = "echo no such model >&2; exit 7"
        done = self.run_program(*LIVE, "--format=junit", clip("plain"), failing, code=1)
        self.assertIn('<failure type="fails" message="fails: it exited with status 7"', done.stdout)
        self.assertIn("no such model", done.stderr)
        self.assertIn(
            "the base program was ended by signal 6",
            self.refusal(clip("plain crash=3"), clip("plain"), 5),
        )

    def test_two_that_do_not_fit_together_are_told_from_one_that_fails(self):
        program = self.python(ONE_AT_A_TIME)
        self.assertIn("do not fit in memory together", self.refusal(program, program, 3))

    def test_one_that_leaks_fails_by_itself_too(self):
        words = ("--threshold=1%", clip("plain"), self.python(LEAKS))
        self.assertRegex(self.run_program(*LIVE, *words, code=1).stdout, "it exited with status 1")

    def test_what_has_no_loop_to_hold_is_refused(self):
        for command, code, words in [
            ("no-such-program", 2, "could not be started"),
            ("true", 4, "has no frame loop"),
            (clip("plain frames=1"), 4, "no frame loop"),
            (clip("never-waits gpu=1000"), 4, "it must wait for the GPU"),
        ]:
            with self.subTest(command):
                self.assertIn(words, self.refusal(command, clip("plain"), code))

    def test_a_camera_is_refused(self):
        paced = clip("plain gpu=100 cpu=0 period=100000")
        self.assertIn("paced by a camera", self.refusal(paced, paced, 2))

    def test_its_options_are_checked_before_anything_runs(self):
        self.assert_refused(("compare", "--seconds=5", "a", "b"), "only with --live")
        self.assert_refused(LIVE + ("--metric=wait", "touch ran", "touch ran"), "--metric")
        self.assert_refused(LIVE + ("touch ran", " "), "NEW is empty")
        self.assertFalse((self.folder / "ran").exists())

    def test_held_programs_are_released_and_stopped_however_the_tool_ends(self):
        for number, code in [(signal.SIGINT, 4), (signal.SIGKILL, -signal.SIGKILL)]:
            tool = self.start(*LIVE, self.python(), self.python())
            wait_until(lambda: b"T" in self.programs())
            os.killpg(tool.pid, number)
            self.assertEqual(tool.wait(PATIENCE_S), code, self.log())
            wait_until(lambda: not self.programs())
            stopped = list(self.folder.glob("stopped-*"))
            self.assertTrue(stopped)
            for path in stopped:
                path.unlink()
