"""What the sampler records of programs on the fake driver. JX_PYTHONS may list other Pythons."""

import os
import re
import sys
from collections import Counter
from pathlib import Path

from support.guest_records import (
    ASLEEP,
    FIRST_THREAD_WITHOUT_CALLS,
    RUNNING,
    TICK,
    Call,
    Range,
    Records,
    Sample,
    Work,
)
from support.harness import (
    ROOT,
    ProgramTest,
    execute,
    only_with_cupti,
    only_with_proxy,
    use_fake_driver,
    use_way,
    users_program,
)

PYTHONS = [sys.executable] + [path for path in os.environ.get("JX_PYTHONS", "").split(":") if path]
NATIVE_SOURCE = ROOT / "tests/programs/sampled/sampled.cpp"

PRELUDE = """import ctypes as c, os, queue, threading, time
cuda, kernel = c.CDLL("libcuda.so.1"), c.c_void_p()
cuda.cuInit(0)
cuda.cuModuleGetFunction(c.byref(kernel), None, b"network")
def launch(us):
    us = c.c_int(us)
    cuda.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, (c.c_void_p * 1)(c.addressof(us)), None)
def compute(seconds):
    end = time.perf_counter() + seconds
    while time.perf_counter() < end:
        sum(range(300))
cuda.cuCtxSynchronize()
"""
# The empty lines take the line tables' longer forms.
LINES = """times = [time.perf_counter()]
for frame in range(25):
    compute(0.013); times.append(time.perf_counter())  # first
    time.sleep(0.005); times.append(time.perf_counter())  # nap
{}
    compute(0.007); times.append(time.perf_counter())  # second
    launch(5000)
    cuda.cuCtxSynchronize(); times.append(time.perf_counter())  # kernel
print(*[1000 * (sum(times[line + 1 :: 4]) - sum(times[line:-1:4])) for line in range(4)])
""".format("\n" * 300)
STAGES = """frames, decoded = queue.Queue(), threading.Event()
def capture():
    for frame in range(20):
        time.sleep(0.02)  # camera
        frames.put(frame)
def decode():
    for frame in range(20):
        frames.get()  # fed
        compute(0.004)
        decoded.set()
        compute(0.003)
for stage in (capture, decode):
    last = threading.Thread(target=stage)
    last.start()
while decoded.wait(0.1) or last.is_alive():  # starved
    decoded.clear()
    launch(100)
"""
IDLE_POOL = """never = threading.Event()
for _ in range(100):
    threading.Thread(target=never.wait, daemon=True).start()
time.sleep(0.1)
worker = threading.Thread(target=lambda: (launch(1), time.sleep(0.4)))  # worker
worker.start()
print(min(len(os.listdir(task.path + "/fd")) for task in os.scandir("/proc/self/task")))
worker.join()
"""
BRANCHES = """for frame in range(200):
    launch(1)  # always
    if frame % 3:
        launch(1)  # often
    else:
        launch(1)  # seldom
    cuda.cuCtxSynchronize()
"""
CHURN = """import gc
def churn():
    for i in range(150):
        names = {}
        exec("def down(n):" + "\\n" * i + " return sum(x for x in [n and down(n - 1)])", names)
        names["down"](i)
        names.clear()
for _ in range(4):
    threads = [threading.Thread(target=churn) for _ in range(4)]
    [thread.start() for thread in threads]
    churn()  # churn
    [thread.join() for thread in threads]
    gc.collect()
threading.Thread(target=compute, args=(60,), daemon=True).start()
compute(0.1)
"""
GENERATOR = """def squares():
    for i in range(5000):
        yield i * i
end = time.perf_counter() + 0.5
while time.perf_counter() < end:
    sum(squares())  # caller
"""
THEN_SLEEPS = """for frame in range(15):
    for _ in range(4):
        launch(500)  # network
    time.sleep(0.02)
    cuda.cuCtxSynchronize()
"""


def setUpModule():
    use_fake_driver()
    use_way()


def names_in(source, mark):
    """The names that comments give to lines, by their numbers."""
    found = (re.search(r"\S  +{} ([\w-]+)$".format(mark), line) for line in source.splitlines())
    return {number: name.group(1) for number, name in enumerate(found, 1) if name}


class Sampled(ProgramTest):
    def run_python(self, body, python=sys.executable):
        script = self.write("loop.py", PRELUDE + body)
        records = Records(python, script)
        names = names_in(PRELUDE + body, "#")
        lines = [
            [line for file, line, _ in site.python_frames if file == str(script)]
            for site in records.sites
        ]
        return self.with_names(records, names, lines)

    def run_native(self, name, build="fast"):
        program = str(users_program("sampled-" + build).resolve())
        records = Records(program, name)
        stacks = [[at for file, at, _ in site.frames if file == program] for site in records.sites]
        addresses = "\n".join(hex(at) for at in {at for stack in stacks for at in stack})
        places = execute(["addr2line", "-aie", program], stdin=addresses.encode()).stdout
        lines_at = {
            int(address, 16): [int(line) for line in re.findall(r"sampled.cpp:(\d+)", text)]
            for address, text in re.findall(r"^0x(\w+)\n((?:(?!0x).*\n)*)", places, re.M)
        }
        lines = [[line for at in stack for line in lines_at[at]] for stack in stacks]
        return self.with_names(records, names_in(NATIVE_SOURCE.read_text(), "//"), lines)

    def with_names(self, records, names, lines):
        self.names = [next((names[n] for n in stack if n in names), None) for stack in lines]
        self.samples = records.rows[Sample]
        return records

    def totals(self, kind, of=lambda sample: sample.length / 1e6 or 1):
        """By each line's name, its milliseconds or its count of ticks."""
        totals = Counter()
        for sample in self.samples:
            if sample.kind == kind:
                totals[self.names[sample.site]] += of(sample)
        return totals

    def thread_on(self, name):
        (thread,) = {sample.thread for sample in self.samples if self.names[sample.site] == name}
        return thread

    def usual_waker(self, name):
        wakers = Counter()
        for sample in self.samples:
            if sample.kind == ASLEEP and self.names[sample.site] == name:
                wakers[sample.woken_by] += sample.length
        return wakers.most_common(1)[0][0]


class Python(Sampled):
    def test_lines_take_what_their_timers_read_and_a_blocking_call_nothing(self):
        """The bounds allow for a machine that is busy with other tests."""
        for python in PYTHONS:
            with self.subTest(python=python):
                timers = map(float, self.run_python(LINES, python).done.stdout.split())
                timers = dict(zip(["first", "nap", "second", "kernel"], timers))
                running, asleep = self.totals(RUNNING), self.totals(ASLEEP)
                for line, found in [("first", running), ("second", running), ("nap", asleep)]:
                    self.assertAlmostEqual(found[line] / timers[line], 1, delta=0.45, msg=line)
                self.assertLess(running["kernel"] + asleep["kernel"], timers["kernel"] / 2)
                self.assertLess(asleep["first"], timers["first"] / 10)

    @only_with_cupti
    def test_each_stage_is_woken_by_the_one_before(self):
        for python in PYTHONS:
            with self.subTest(python=python):
                self.run_python(STAGES, python)
                self.assertEqual(self.thread_on("starved"), 1)
                self.assertEqual(self.usual_waker("starved"), self.thread_on("fed"))
                self.assertEqual(self.usual_waker("fed"), self.thread_on("camera"))
                self.assertEqual(self.usual_waker("camera"), 0)
                self.assertGreater(self.thread_on("camera"), FIRST_THREAD_WITHOUT_CALLS)

    @only_with_cupti
    def test_an_idle_pool_takes_no_callers_seat_and_few_records(self):
        records = self.run_python(IDLE_POOL)
        self.assertGreater(self.totals(ASLEEP)["worker"], 250)
        self.assertLess(sum(sample.thread > 2 for sample in self.samples), 1000)
        self.assertLessEqual(max(s.length for s in self.samples if s.thread == 2), 1e8)
        self.assertLessEqual(int(records.done.stdout), 1, "the sampler shares the descriptors")

    @only_with_cupti
    def test_code_and_threads_that_come_and_go_do_no_harm(self):
        for python in PYTHONS:
            with self.subTest(python=python):
                self.run_python(CHURN, python)
                self.assertEqual(self.thread_on("churn"), 1)

    @only_with_cupti
    def test_a_generator_that_yields_as_it_is_read_keeps_its_caller(self):
        for python in PYTHONS:
            with self.subTest(python=python):
                sites = self.run_python(GENERATOR, python).sites
                stacks = [sites[sample.site].python_frames for sample in self.samples]
                outermost = Counter(stack[-1][2] for stack in stacks if stack)
                self.assertGreater(outermost["<module>"], 0)
                self.assertEqual(outermost["squares"], 0)

    def test_launches_of_one_kernel_from_two_branches_have_their_own_lines(self):
        calls = self.run_python(BRANCHES).rows[Call]
        launches = Counter(self.names[call.site] for call in calls if call.kind == 0)
        self.assertEqual(launches, {"always": 200, "often": 133, "seldom": 67})

    @only_with_proxy
    def test_a_line_is_not_billed_for_the_sleep_after_it(self):
        work = self.run_python(THEN_SLEEPS).rows[Work]
        self.assertGreaterEqual(len(work), 2 * 15)
        self.assertLess(sum(piece.length > 18e6 for piece in work), 6)

    @only_with_proxy
    def test_a_helper_that_is_called_from_three_lines_is_three_lines(self):
        self.assertEqual(len(self.run_python("launch(0)\n" * 3 + "compute(0.1)").rows[Work]), 3)


class Native(Sampled):
    @only_with_cupti
    def test_lines_have_their_shares_with_and_without_optimisation(self):
        for build in ["debug", "fast"]:
            with self.subTest(build=build):
                self.run_native("lines", build)
                self.samples = [sample for sample in self.samples if sample.thread == 1]
                ticks, asleep = self.totals(TICK), self.totals(ASLEEP)
                share = ticks["first"] / (ticks["first"] + ticks["second"])
                self.assertAlmostEqual(share, 0.65, delta=0.15, msg=ticks)
                self.assertGreater(asleep["nap"], max(60, 0.7 * sum(asleep.values())), asleep)
                self.assertLess(ticks[None], 0.15 * sum(ticks.values()), ticks)

    def test_a_condition_variable_names_its_waker(self):
        self.run_native("stages")
        self.assertEqual(self.usual_waker("starved"), self.thread_on("decode"))

    @only_with_cupti
    def test_the_program_is_not_disturbed(self):
        for name in ["short-sleeps", "forks", "own-signal"]:
            with self.subTest(name=name):
                self.run_native(name)
                self.assertTrue(self.samples)

    @only_with_cupti
    def test_only_faults_in_managed_memory_count(self):
        self.run_native("faults")
        faults = self.totals(TICK, of=lambda sample: sample.fault / 1e6)
        self.assertEqual((faults["small-pages"], faults["huge-pages"]), (0, 0))
        huge_pages = Path("/sys/kernel/mm/transparent_hugepage/enabled")
        if huge_pages.exists() and "[never]" not in huge_pages.read_text():
            self.assertGreater(faults["managed"], 10)

    def test_ranges_of_every_form(self):
        records = self.run_native("ranges")
        if "no NVTX" in records.done.stdout:
            self.skipTest("the toolkit has no NVTX headers")
        ranges = {records.sites[one.site].range: one for one in records.rows[Range]}
        self.assertEqual(list(ranges)[:5], ["café", "registered", "handed over", "outer", "0"])
        self.assertEqual({one.thread for one in ranges.values()}, {1})
        self.assertGreater(ranges["registered"].length, 5e6)
        self.assertGreater(ranges["outer"].length, ranges["registered"].length)
        self.assertEqual(len(ranges), 2000)
