"""Where `trace` says that a frame goes, on the fake driver."""

import os
import pty
import sys

from support import planted
from support.harness import PROGRAM, use_fake_driver, use_way, users_program

from gpu import test_frames

WITH_A_DLA = """import ctypes as c
cuda, kernel, event, us = c.CDLL("libcuda.so.1"), c.c_void_p(), c.c_void_p(), c.c_int(500)
cuda.cuInit(0)
cuda.cuModuleGetFunction(c.byref(kernel), None, b"network")
cuda.cuEventCreate(c.byref(event), 0)
for _ in range(20):
    cuda.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, (c.c_void_p * 1)(c.addressof(us)), None)
    cuda.cuEventRecord(event, None)
    cuda.fakeDlaSubmit(None, 30000)
    cuda.cuStreamSynchronize(None)  # waits
"""
STARTS_WITH = """import ctypes as c, sys
cuda, kernel, event, us = c.CDLL("libcuda.so.1"), c.c_void_p(), c.c_void_p(), c.c_int(10000)
memory, size, host = c.c_uint64(), c.c_size_t(4096), c.create_string_buffer(4096)
cuda.cuInit(0)
cuda.cuModuleGetFunction(c.byref(kernel), None, b"network")
cuda.cuEventCreate(c.byref(event), 0)
cuda.cuMemAlloc_v2(c.byref(memory), size)
for _ in range(20):
    eval(sys.argv[1])
    cuda.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, (c.c_void_p * 1)(c.addressof(us)), None)
    cuda.cuMemcpyDtoH_v2(host, memory, size)  # waits
"""


def setUpModule():
    use_fake_driver()
    use_way()


class Shapes(test_frames.Shapes):
    def test_a_wait_for_a_dla_is_not_overhead_or_an_idle_gpu(self):
        report = self.trace("dla", "--", sys.executable, self.write("dla.py", WITH_A_DLA))
        row, (loop,) = planted.line_named(report, "waits"), report["loops"]
        self.assertEqual(row["waited_for"][0]["name"], "work that we cannot see")
        self.assertLess(row["overhead_us"], row["wait_us"] / 10)
        self.assertGreater(loop["unseen_us"], 15000)
        self.assertIn("Limit: a wait for work that we cannot see", report["stdout"])
        self.assertNotIn("are idle", report["stdout"])

    def test_a_lone_kernel_is_timed_whatever_comes_before_it(self):
        script = self.write("lone.py", STARTS_WITH)
        for first in ["cuMemcpyHtoD_v2(memory, host, size)", "cuEventRecord(event, None)"]:
            report = self.trace("lone", "--", sys.executable, script, "cuda." + first)
            self.assertGreater(max(line["gpu_us"] for line in report["loops"][0]["lines"]), 9000)
            self.assertEqual(report["loops"][0]["limit"], "gpu")

    def test_a_terminal_is_shown_the_frames_as_they_come(self):
        child, terminal = pty.fork()
        if child == 0:
            words = [PROGRAM, "trace", "--frames=100", "--", str(users_program("loops")), "endless"]
            os.execve(PROGRAM, words, dict(os.environ, TERM="xterm"))
        self.addCleanup(os.close, terminal)
        shown = b""
        while b"Traced on" not in shown:
            shown += os.read(terminal, 4096)
        self.assertEqual(os.waitpid(child, 0)[1], 0, shown)
        self.assertRegex(shown, rb"\d+ of 100 frames, [\d.]+ fps")
