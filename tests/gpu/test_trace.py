"""`trace` on a real GPU. With JX_KEEP naming a folder, the recordings are left there."""

import gzip
import importlib.util
import json
import os
import pty
import shutil
import sys
from pathlib import Path

from support import planted
from support.harness import (
    INJECTIONS,
    PROGRAM,
    ROOT,
    WAY,
    ProgramTest,
    assert_way,
    execute,
    only_with_cupti,
    only_with_proxy,
    require_gpu,
    use_way,
    users_program,
    validate,
)

DRIVER_API = """import ctypes as c, itertools, time
cuda, context, memory = c.CDLL("libcuda.so.1"), c.c_void_p(), c.c_uint64()
size, host = c.c_size_t(4096), c.create_string_buffer(4096)
cuda.cuInit(0)
cuda.cuDevicePrimaryCtxRetain(c.byref(context), 0)
cuda.cuCtxSetCurrent(context)
cuda.cuMemAlloc_v2(c.byref(memory), size)
for frame in itertools.count():
    cuda.cuMemsetD8_v2(memory, 7, size)
    cuda.cuMemcpyDtoH_v2(host, memory, size)  # driver-api
    time.sleep(0.005)
    if frame == 300:
        print("running", host.raw[0], flush=True)
"""
PROFILED = """import torch
from torch.profiler import ProfilerActivity, profile
image = torch.ones(1024, 1024, device="cuda")
def run(frames):
    for _ in range(frames):
        (image * 2).cpu()
run(20)
with profile(activities=[ProfilerActivity.CPU, ProfilerActivity.CUDA]) as profiler:
    run(10)
run(20)
print(sum(event.device_type.name == "CUDA" for event in profiler.events()))
"""


def planted_program():
    return users_program("planted")


def setUpModule():
    require_gpu()
    use_way()


class Traced(ProgramTest):
    def trace(self, name, *words, code=0):
        """The live report, once its recording has been seen to give the same."""
        keep = Path(os.environ.get("JX_KEEP", self.folder))
        recording, saved = keep / (name + ".jxr"), self.folder / "live.json"
        done = self.run_program("trace", "--record", recording, "--json", saved, *words, code=code)
        report = json.loads(saved.read_text())
        validate(report)
        assert_way(self, report)
        self.assertEqual(self.report_of("report", recording), report)
        if ROOT.parts[1] != "usr":  # where a package is, which names no user
            records = gzip.decompress(recording.read_bytes().split(b"\n\2", 1)[1])
            self.assertNotIn(str(ROOT).encode(), records)
        report["stdout"] = done.stdout
        return report

    def check_language(self, language, *command):
        for cause in planted.CAUSES[language]:
            name = language + "-" + cause
            with self.subTest(name):
                report = self.trace(name, "--", *command, cause, code=5 * (cause == "late-error"))
                planted.check_planted(self, language, cause, report)
            with self.subTest(name + "-control"):
                report = self.trace(name + "-control", "--", *command, cause, "control")
                planted.check_control(self, language, cause, report)

    def check_package(self, package):
        if not importlib.util.find_spec(package):
            self.skipTest(package + " is not installed")
        script = shutil.copy(
            str(ROOT / "tests/programs/planted_{}.py".format(package)), str(self.folder)
        )
        self.check_language(package, sys.executable, script)


class Findings(Traced):
    def test_cuda_cpp(self):
        self.check_language("cpp", planted_program())

    def test_pytorch(self):
        self.check_package("torch")

    def test_cupy(self):
        self.check_package("cupy")

    def test_numba(self):
        self.check_package("numba")


class Recording(Traced):
    def test_a_healthy_program_by_each_way_in(self):
        for way in INJECTIONS:
            report = self.trace(
                "healthy-" + way, "--inject", way, "--runs=2", "--", planted_program(), "healthy"
            )
            self.assertEqual(planted.ids(report), [])
            self.assertEqual(len(planted.line_named(report, "healthy")["runs"]), 2)

    def test_every_kind_of_call_with_each_runtime(self):
        for program in ["planted", "planted-shared"]:
            report = self.trace("every-kind-" + program, "--", users_program(program), "every-kind")
            planted.check_every_kind(self, report)

    def test_a_launch_behind_a_full_queue_waits(self):
        report = self.trace("full-queue", "--", planted_program(), "full-queue")
        (row,) = [
            row
            for row in report["results"]
            if row["api"] == ["cuLaunchKernel"] and row["calls"] > 20
        ]
        self.assertGreater(row["wait_us"], row["overhead_us"])

    def test_child_processes_and_the_programs_own_output_and_status(self):
        script = 'read line; echo "$line $1"; "$0" healthy & "$0" healthy; wait; exit 7'
        done = self.run_program(
            "trace",
            "--json=-",
            "--",
            "sh",
            "-c",
            script,
            planted_program(),
            "--json",
            stdin=b"in\n",
            code=5,
        )
        self.assertEqual(done.stderr, "in --json\n")
        (run,) = json.loads(done.stdout)["runs"]
        self.assertEqual((run["exit_status"], run["processes"]), (7, 2))

    def test_an_endless_loop_is_stopped_and_bench_can_imitate_it(self):
        report = self.trace(
            "stopped", "--skip=0.5", "--seconds=2", "--", planted_program(), "endless"
        )
        self.assertTrue(report["complete"] and report["runs"][0]["stopped"])
        self.assertGreater(report["runs"][0]["loop"]["startup_us"], 500000)
        like = ("bench", "--like=live.json", "--runs=1", "--seconds=0.1", "--strategy=pinned")
        config = self.report_of(*like)["config"]
        self.assertEqual(config["size"], {"width": 2048, "height": 1024})
        self.assertAlmostEqual(config["inference_us"], 3000, delta=300)

    def test_a_loop_that_is_never_idle_and_exits_from_its_handler(self):
        report = self.trace("pipelined", "--seconds=3", "--", planted_program(), "pipelined")
        self.assertEqual((report["complete"], report["runs"][0]["signal"]), (True, None))

    def test_the_driver_api_alone_and_ctrl_c_at_a_terminal(self):
        script, saved = self.write("driver.py", DRIVER_API), self.folder / "a.json"
        child, terminal = pty.fork()
        if child == 0:
            os.execv(
                PROGRAM, [PROGRAM, "trace", "--json", str(saved), "--", sys.executable, str(script)]
            )
        self.addCleanup(os.close, terminal)
        shown = b""
        while b"running 7" not in shown:
            shown += os.read(terminal, 4096)
        os.write(terminal, b"\x03")
        while b"Traced on" not in shown:
            shown += os.read(terminal, 4096)
        self.assertEqual(os.waitpid(child, 0)[1], 0, shown)
        self.assertEqual(shown.count(b"KeyboardInterrupt"), 1)
        report = json.loads(saved.read_text())
        self.assertTrue(report["complete"] and report["runs"][0]["stopped"])
        row = planted.line_named(report, "driver-api")
        self.assertEqual((row["api"], row["bytes"]), (["cuMemcpyDtoH"], 4096 * row["calls"]))

    def test_after_exit_without_clean_up_most_of_it_is_there(self):
        report = self.trace("cut-short", "--", planted_program(), "endless", "control", code=4)
        self.assertEqual((report["complete"], planted.ids(report)[0]), (False, "incomplete"))
        self.assertGreater(planted.line_named(report, "endless")["calls"], 500 - 333)

    def test_each_reason_for_an_empty_trace(self):
        def advice(*words):
            return self.report_of("trace", *words, code=4)["findings"][0]["advice"]

        self.assertIn("saw no CUDA call", advice("--", "true"))
        if WAY == "proxy":
            hidden = ("--", "env", "-u", "LD_PRELOAD", planted_program(), "warm-up")
            return self.assertRegex(advice(*hidden), "round the proxy|Name that process")
        self.assertIn("never loaded", advice("--inject=driver", "--", "true"))
        hidden = ("--", "env", "-u", "CUDA_INJECTION64_PATH", planted_program(), "warm-up")
        self.assertIn("the driver never called", advice(*hidden))

    @only_with_proxy
    def test_missing_cupti_stops_a_program_that_was_to_have_it(self):
        words = ("trace", "--inject=driver", "--", planted_program(), "endless")
        self.assertRegex(self.run_program(*words, code=3).stderr, "--inject proxy.*cuda-cupti")

    def test_the_programs_own_profiler_keeps_its_events_or_is_told_how_to(self):
        if not importlib.util.find_spec("torch"):
            self.skipTest("torch is not installed")
        script = self.write("profiled.py", PROFILED)
        done = execute([PROGRAM, "trace", "--", sys.executable, script])
        if WAY == "proxy":
            self.assertEqual((done.returncode, done.stdout.split("\n")[0]), (0, "20"), done.stdout)
        else:
            self.assertRegex(done.stdout, r"(?s)profiler of its own.*--inject\s+proxy")

    @only_with_cupti
    def test_a_profiler_that_holds_cupti(self):
        if not importlib.util.find_spec("torch"):
            self.skipTest("torch is not installed")
        script = """if True:
            import ctypes, torch
            paths = [line.split()[-1] for line in open("/proc/self/maps") if "libcupti" in line]
            cupti = ctypes.CDLL(paths[0])
            cupti.cuptiSubscribe(ctypes.byref(ctypes.c_void_p()), ctypes.CDLL(None).getpid, None)
            torch.ones(1, device="cuda")"""
        done = self.run_program("trace", "--", sys.executable, "-c", script, code=3)
        self.assertIn("another profiler holds CUPTI", done.stderr)
