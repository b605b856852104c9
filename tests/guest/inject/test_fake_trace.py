"""`trace` from end to end on the fake driver: the GPU's tests, but for those that judge times."""

import os
import sys
from unittest import mock

from support import planted
from support.harness import (
    INJECTIONS,
    WAY,
    only_with_cupti,
    use_fake_driver,
    use_way,
    users_program,
)

from gpu import test_blocking, test_lines, test_trace

INTEROP = """import ctypes as c
cuda, kernel, resource = c.CDLL("libcuda.so.1"), c.c_void_p(), c.c_void_p()
cuda.cuInit(0)
cuda.cuModuleGetFunction(c.byref(kernel), None, b"network")
us = c.c_int(4000)
def run():
    cuda.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, (c.c_void_p * 1)(c.addressof(us)), None)
    return c.byref(resource)
for _ in range(15):
    cuda.cuGraphicsEGLRegisterImage(run(), None, 0)  # register
    cuda.cuGraphicsMapResources(1, run(), None)  # map
    cuda.cuGraphicsUnregisterResource(run())  # unregister
    cuda.cuModuleLoadData(run(), None)  # module
    cuda.cuWaitExternalSemaphoresAsync(run(), None, 1, None)  # semaphore
    cuda.cuStreamSynchronize(None)  # after-semaphore
"""
# The fake GPU is a thread. On a busy machine, it may finish a short kernel before the next call.
with_slow_kernels = mock.patch.dict(os.environ, FAKE_SLOW="1")


def setUpModule():
    use_fake_driver()
    use_way()


class Blocking(test_blocking.Blocking):
    def test_egl_a_semaphore_and_a_module(self):
        report = self.report_of("trace", "--", sys.executable, self.write("egl.py", INTEROP))
        network = {"cupti": "network", "proxy": "egl.py:7"}[WAY]
        for name in ["register", "map", "unregister", "module", "semaphore"]:
            self.assertEqual(self.waited_for(report, name)[0], network, name)
        waited_for = self.waited_for(report, "after-semaphore")
        self.assertEqual(waited_for, ["cuWaitExternalSemaphoresAsync"])


class Packages(test_lines.Packages):
    pass


class Recording(test_trace.Recording):
    test_a_healthy_program_by_each_way_in = None
    test_an_endless_loop_is_stopped_and_bench_can_imitate_it = None
    test_after_exit_without_clean_up_most_of_it_is_there = None
    test_a_profiler_that_holds_cupti = None
    test_the_programs_own_profiler_keeps_its_events_or_is_told_how_to = None

    def test_each_way_in_finds_the_line_that_waits(self):
        for way in INJECTIONS:
            words = ["--inject", way, "--runs=2", "--", users_program("planted")]
            report = self.trace(way, *words, "wait-billed-to-copy")
            row = planted.line_named(report, "wait-billed-to-copy")
            self.assertEqual(planted.work_awaited(row), ["network"])
            self.assertEqual([run["bytes"] // run["calls"] for run in row["runs"]], [2097152] * 2)

    @with_slow_kernels
    def test_a_launch_behind_a_full_queue_waits(self):
        super().test_a_launch_behind_a_full_queue_waits()

    @with_slow_kernels
    def test_every_kind_of_call_with_each_runtime(self):
        for program in ["planted", "planted-shared"]:
            report = self.trace("every-kind", "--", users_program(program), "every-kind")
            planted.check_every_kind(self, report, missed_calls=13)

    def test_a_fault_names_its_kernel(self):
        report = self.trace("fault", "--", users_program("planted"), "late-error", code=5)
        planted.check_planted(self, "cpp", "late-error", report)

    def test_a_process_that_leaves_without_clean_up_is_incomplete(self):
        report = self.trace("cut", "--", users_program("planted"), "endless", "control", code=4)
        self.assertEqual((report["complete"], planted.ids(report)[0]), (False, "incomplete"))
        self.assertGreater(planted.line_named(report, "endless")["calls"], 100)

    def test_a_recording_that_cannot_be_saved_does_not_cost_the_report(self):
        words = ["--record=/dev/full", "--", users_program("planted"), "warm-up"]
        done = self.run_program("trace", *words, code=5)
        self.assertIn("cannot write '/dev/full': No space left", done.stderr)
        self.assertIn("Traced on Fake GPU", done.stdout)

    @only_with_cupti
    def test_another_profiler(self):
        script = """if True:
            import ctypes, os
            cupti = ctypes.CDLL(os.environ["JETSON_XFER_CUPTI"])
            cupti.cuptiSubscribe(None, ctypes.CDLL(None).getpid, None)
            ctypes.CDLL("libcuda.so.1").cuInit(0)"""
        done = self.run_program("trace", "--", sys.executable, "-c", script, code=3)
        self.assertIn("another profiler holds CUPTI", done.stderr)
