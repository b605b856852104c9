"""Where `trace` says that a frame goes, on a real GPU."""

import importlib.util
import json
import re
import shutil
import signal
import subprocess
import sys

from gpu.test_trace import Traced
from support import planted
from support.harness import ROOT, WAY, require_gpu, use_way, users_program

OF_THE_FRAME = {
    "slow-stage",
    "slow-frames",
    "shared-stream",
    "shared-gpu",
    "slow-host-read",
    "cpu-bound",
}


def setUpModule():
    require_gpu()
    use_way()


def source_of(name):
    return (ROOT / "tests/programs/frames" / name).read_text().splitlines()


class Framed(Traced):
    def run_loop(self, language, *words, options=()):
        if language == "cpp":
            command = [users_program("loops")]
        elif not importlib.util.find_spec(language):
            self.skipTest(language + " is not installed")
        else:
            for name in ["stopwatch.py", "frames_{}.py".format(language)]:
                script = shutil.copy(str(ROOT / "tests/programs/frames" / name), str(self.folder))
            command = [sys.executable, script]
        name = "-".join(("frames", language) + words)
        report = self.trace(name, *options, "--", *command, *words)
        for loop in report["loops"]:
            frame_us = sum(line["timer_us"] for line in loop["lines"])
            self.assertAlmostEqual(frame_us * loop["fps"] / 1e6, 1, delta=0.001)
        return report

    def assert_finds(self, report, cause, name=None):
        """The finding names the line that has the name in its comment."""
        findings = [finding for finding in report["findings"] if finding["id"] == cause]
        self.assertTrue(findings, report["stdout"])
        self.assertIn("{file}:{line}".format(**findings[0]), findings[0]["message"])
        named = re.findall(r"(\w+\.(?:cuh?|py)):(\d+)", findings[0]["message"])
        texts = [source_of(file)[int(line) - 1] for file, line in named]
        self.assertIn(name or cause, [text.split()[-1] for text in texts], report["stdout"])

    def assert_silent(self, control):
        self.assertEqual(OF_THE_FRAME.intersection(planted.ids(control)), set(), control["stdout"])

    def check_cause(self, language, cause, name=None):
        report = self.run_loop(language, cause)
        self.assert_finds(report, cause, name)
        control = self.run_loop(language, cause, "control")
        self.assert_silent(control)
        return report, control


class Shapes(Framed):
    def test_two_cameras_are_two_loops_with_headroom(self):
        loops = sorted(self.run_loop("cpp", "two-cameras")["loops"], key=lambda loop: loop["fps"])
        self.assertEqual([loop["limit"] for loop in loops], ["input", "input"])
        self.assertAlmostEqual(loops[0]["median_us"], 25000, delta=2500)
        self.assertAlmostEqual(loops[1]["median_us"], 10000, delta=1000)
        self.assertGreater(loops[0]["headroom_fps"], 80)

    def test_a_callback_on_a_pool_is_one_loop(self):
        (loop,) = self.run_loop("cpp", "pool")["loops"]
        self.assertGreater(loop["threads"], 1)
        self.assertAlmostEqual(loop["frames"], 57, delta=3)

    def test_a_frame_that_blocks_three_times_at_one_line_is_one(self):
        (loop,) = self.run_loop("cpp", "three-models")["loops"]
        self.assertAlmostEqual(loop["frames"], 57, delta=3)
        second = planted.line_of_loop(loop, "second")
        self.assertGreater(second["gpu_us"], 1.3 * planted.line_of_loop(loop, "first")["gpu_us"])
        self.assertTrue(planted.line_of_loop({"lines": [second]}, "waits")["wait_us"])

    def test_one_pass_is_explained_after_set_up_or_warm_up(self):
        for name in ["set-up", "warmed-pass"]:
            report = self.run_loop("cpp", name)
            self.assertEqual(report["loops"], [])
            self.assert_finds(report, "wait-billed-to-copy", "one-pass")
            self.assertTrue(report["results"][0]["text"].endswith(" one-pass"), report["stdout"])

    def test_the_option_ends_each_frame_where_it_says(self):
        source = source_of("loops.cu")
        (line,) = [n for n, text in enumerate(source, 1) if text.endswith("// first")]
        end = "--frame-end=loops.cu:{}".format(line)
        report = self.run_loop("cpp", "three-models", options=[end])
        self.assertNotIn("frame-end-not-found", planted.ids(report))
        self.assertAlmostEqual(report["loops"][0]["frames"], 57, delta=3)
        report = self.run_loop("cpp", "three-models", options=["--frame-end=nowhere"])
        self.assertIn("frame-end-not-found", planted.ids(report))

    def test_trace_and_check_stop_after_enough_frames(self):
        report = self.run_loop("cpp", "endless", options=["--frames=100", "--runs=2"])
        for run in report["runs"]:
            self.assertTrue(run["stopped"] and 90 <= run["loop"]["frames"] < 600, run["loop"])
        frames = sum(run["loop"]["frames"] for run in report["runs"])
        self.assertEqual(report["loops"][0]["frames"], frames)
        report = self.report_of("check", "--frames=50", "--", users_program("loops"), "endless")
        self.assertTrue(report["complete"])


class Causes(Framed):
    def test_a_slow_stage(self):
        report, control = self.check_cause("cpp", "slow-stage")
        self.assertEqual([r["loops"][0]["limit"] for r in (report, control)], ["cpu", "input"])

    def test_a_slow_stage_in_python(self):
        self.check_cause("torch", "slow-stage")

    def test_dropped_frames(self):
        report, _ = self.check_cause("cpp", "slow-frames")
        self.assertAlmostEqual(report["loops"][0]["late_frames"], 9, delta=1)

    def test_tuning_for_new_shapes(self):
        self.check_cause("torch", "slow-frames")

    def test_a_shared_stream(self):
        self.check_cause("cpp", "shared-stream", "waits")

    def test_a_shared_gpu(self):
        with subprocess.Popen(
            [users_program("loops"), "neighbour"], stdout=subprocess.PIPE
        ) as other:
            try:
                other.stdout.readline()
                report = self.run_loop("cpp", "shared-gpu")
                if "shared-gpu" not in report["not_looked_for"]:
                    self.assert_finds(report, "shared-gpu")
                # The control has a neighbour too, which holds the GPU and gives it no work.
                other.send_signal(signal.SIGSTOP)
                self.assert_silent(self.run_loop("cpp", "shared-gpu", "control"))
            finally:
                other.kill()

    def test_the_first_read_of_managed_memory(self):
        self.check_cause("cpp", "slow-host-read")

    def test_computing_before_the_upload(self):
        self.check_cause("cpp", "cpu-bound")

    def test_one_pass_in_python(self):
        for words in [["one-pass"], ["one-pass", "control"]]:
            report = self.run_loop("torch", *words)
            self.assertEqual(report["loops"], [])
            self.assert_finds(report, "wait-billed-to-copy", "one-pass")


class OwnTimers(Framed):
    """Each program times its own lines in the same run, so a busy machine slows both alike."""

    def check_timers(self, language, *names):
        for name in names:
            report = self.run_loop(language, "timed-" + name)
            truths = [json.loads(t) for t in report["stdout"].splitlines() if t.startswith('{"fps')]
            self.assertEqual(len(report["loops"]), len(truths), report["stdout"])
            for truth in truths:
                loop = min(report["loops"], key=lambda one: abs(one["fps"] - truth["fps"]))
                for what, ours, theirs, allowed in self.figures(loop, truth):
                    print("TIMED", WAY, language, name, what, round(ours, 1), round(theirs, 1))
                    with self.subTest(name + " " + what):
                        self.assertAlmostEqual(ours / theirs, 1, delta=allowed)
        return report

    @staticmethod
    def figures(loop, truth):
        yield "rate", loop["fps"], truth["fps"], 0.05
        lines = {line["line"]: line for line in loop["lines"] if line["file"] == loop["file"]}
        for number, (timer_us, gpu_us) in truth["lines"].items():
            line = lines.get(int(number), {"timer_us": 0, "gpu_us": 0})
            if timer_us * truth["fps"] >= 0.1e6:
                yield "timer:" + number, line["timer_us"], timer_us, 0.1
            if gpu_us >= 200:
                yield "gpu:" + number, line["gpu_us"], gpu_us, 0.05

    def test_cuda_cpp(self):
        self.check_timers("cpp", "plain", "helpers", "graph", "threads")

    def test_cupy(self):
        self.check_timers("cupy", "filter", "overlap", "cameras")

    def test_pytorch(self):
        report = self.check_timers("torch", "segment", "graph", "threads", "training", "ranges")
        ranges = {one["name"]: one["gpu_us"] for one in report["loops"][0]["ranges"]}
        self.assertAlmostEqual(ranges["infer 4"] / ranges["infer 2"], 2, delta=0.1)
