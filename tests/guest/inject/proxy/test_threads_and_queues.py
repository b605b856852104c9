"""The proxy's events among threads, and in a queue that is all but full, on the fake driver."""

import sys

from support import planted
from support.harness import ProgramTest, use_fake_driver

START = """import ctypes as c, threading, time
cuda = c.CDLL("libcuda.so.1")
cuda.cuInit(0)
def made(function, *arguments):
    handle = c.c_void_p()
    function(c.byref(handle), *arguments)
    return handle
kernel, four = made(cuda.cuModuleGetFunction, None, b"network"), c.c_size_t(4)
device, pinned = made(cuda.cuMemAlloc_v2, four), made(cuda.cuMemHostAlloc, four, 0)
stream, other = made(cuda.cuStreamCreate, 1), made(cuda.cuStreamCreate, 1)
def launch(stream, us=0):
    us = c.c_int(us)
    cuda.cuLaunchKernel(kernel, *[1] * 6, 0, stream, (c.c_void_p * 1)(c.addressof(us)), None)
gate, opened = threading.Event(), []
hold = c.CFUNCTYPE(None, c.c_void_p)(lambda _: opened.append(gate.wait(10)))
"""
GATED = """cuda.cuLaunchHostFunc(stream, hold, None)
{}
gate.set()
cuda.cuStreamSynchronize(stream)
assert opened == [True]
"""
COPY = "cuda.cuMemcpyDtoHAsync_v2(pinned, device, four, stream)"


def setUpModule():
    use_fake_driver()


class Traced(ProgramTest):
    def trace(self, code):
        script = self.write("app.py", START + code)
        return self.report_of("trace", "--inject=proxy", "--", sys.executable, script)

    def test_a_queue_that_the_program_does_not_fill_does_not_block(self):
        slowly = "launch(stream); time.sleep(0.0003)"
        for calls, times in [(COPY, 850), (slowly, 850), (COPY + ";" + slowly, 425)]:
            self.trace(GATED.format("for _ in range({}): {}".format(times, calls)))

    def test_a_full_queue_holds_up_no_other_thread(self):
        # One of the two has an event of ours as the first call that finds the queue full.
        for first in ["pass", "cuda.cuLaunchHostFunc(stream, c.CDLL(None).getpid, None)"]:
            fill = """{}
def fill():
    for _ in range(600): cuda.cuGraphLaunch(graph, stream)
threading.Thread(target=fill).start()
time.sleep(0.5)
launch(other)
cuda.cuStreamSynchronize(other)"""
            graph = """cuda.cuStreamBeginCapture_v2(stream, 0)
launch(stream)
captured = c.c_void_p()
cuda.cuStreamEndCapture(stream, c.byref(captured))
graph = made(cuda.cuGraphInstantiateWithFlags, captured, c.c_uint64(0))
"""
            self.trace(graph + GATED.format(fill.format(first)))

    def test_the_reading_of_events_holds_up_no_launch(self):
        self.trace("""cuda.fake_call_before_reading(hold)
for _ in range(60): launch(stream); cuda.cuStreamSynchronize(stream); time.sleep(0.01)
gate.set()
while not opened: time.sleep(0.01)
assert opened == [True]
""")

    def test_a_copy_behind_a_crowded_queue_waits_for_the_kernels(self):
        report = self.trace(
            """for _ in range(12):
    for _ in range(150): {}; launch(stream, 800)
    cuda.cuMemcpyDtoHAsync_v2(c.create_string_buffer(4), device, four, stream)  # read
""".format(COPY)
        )
        self.assert_waits_for_launches(report)

    def test_a_copy_waits_for_the_default_stream_of_a_thread_that_has_ended(self):
        report = self.trace("""def infer():
    for us in [0, 0, 10000]: launch(c.c_void_p(2), us)
for _ in range(15):
    worker = threading.Thread(target=infer)
    worker.start()
    worker.join()
    cuda.cuMemcpyDtoH_v2(pinned, device, four)  # read
""")
        self.assert_waits_for_launches(report)

    def assert_waits_for_launches(self, report):
        row = planted.line_named(report, "read")
        self.assertGreater(row["wait_us"], 5 * row["transfer_us"])
        self.assertEqual(planted.work_awaited(row)[0], "app.py:13")
