"""`bench --model`, `trace` and `check` with real engines, on a real GPU.

With JX_ENGINES naming a folder, engines are taken from there if they have been built already.
"""

import importlib.util
import json
import os
import sys
import tempfile
import unittest
from pathlib import Path

from support import corpus
from support.harness import (
    INJECTIONS,
    ROOT,
    WAY,
    ProgramTest,
    execute,
    only_with_cupti,
    require_gpu,
    use_way,
)
from support.planted import line_named

PROGRAMS = ROOT / "tests/programs/tensorrt"
SCRATCH = tempfile.TemporaryDirectory()
QUICK = ("bench", "--runs=1", "--seconds=0.05", "--python", sys.executable)
PACKAGES = {"pycuda": "pycuda", "cuda_python": "cuda", "torch": "torch"}


def setUpModule():
    probe = "import engines; engines.trt.NetworkDefinitionCreationFlag.STRONGLY_TYPED"
    if execute([sys.executable, "-B", "-c", probe], cwd=str(PROGRAMS)).returncode != 0:
        raise unittest.SkipTest("building the engines needs NumPy, and TensorRT 10 or for RTX")
    require_gpu()
    use_way()


def engine(name):
    path = Path(os.environ.get("JX_ENGINES", SCRATCH.name), name + ".plan")
    if not path.exists():
        done = execute([sys.executable, PROGRAMS / "engines.py", path.parent, name])
        assert done.returncode == 0, done.stderr
    return path


@only_with_cupti  # and so only once, since bench needs no way in
class Model(ProgramTest):
    def bench(self, name, *words):
        report = self.report_of(*QUICK, "--model", engine(name), *words)
        self.assertNotIn("not-verified", [finding["id"] for finding in report["findings"]])
        for row in report["results"]:
            self.assertIn(row["status"], ("ok", "unsupported"), row["reason"])
            self.assertEqual(row["masks_verified"] > 0, row["status"] == "ok")
        self.assertIn("mapped", [row["strategy"] for row in report["results"] if row["bound"]])
        return report["config"]["engine"], {row["id"]: row for row in report["results"]}

    def test_logits_beside_another_output(self):
        taken, rows = self.bench("half_last", "--payload=all", "--postprocess=fused,separate")
        self.assertEqual((taken["mask_output"], taken["channels_last"]), ("logits", True))
        self.assertEqual(rows["pinned/mask"]["bytes"], 96 * 160 + 7 * 48 * 80 * 4)

    def test_a_class_map_in_graphs(self):
        taken, _ = self.bench("class_map", "--payload=all", "--graph")
        self.assertEqual(taken["mask_kind"], "class-map")

    def test_one_channel_of_a_dynamic_shape(self):
        self.assert_refused(QUICK + ("--model", engine("lane")), "--shape image:1x3x96x160")
        taken, _ = self.bench("lane", "--shape=image:1x3x64x200", "--wait=block")
        self.assertEqual(taken["outputs"][0]["shape"], [1, 1, 32, 100])

    def test_several_outputs_with_frames_in_flight(self):
        taken, rows = self.bench("detector", "--in-flight=2", "--graph")
        self.assertIsNone(taken["mask_output"])
        self.assertEqual(rows["pinned/outputs/in-flight-2/graph"]["bytes"], 3840 * (16 + 10 + 4))

    def test_an_engine_that_waits_inside_its_enqueue(self):
        self.bench("branching", "--strategy=pinned,mapped")
        words = QUICK + ("--model", engine("branching"), "--graph")
        self.assert_refused(words, "cannot be captured")

    def test_the_text_fits_and_is_the_reports(self):
        words = ("--model", engine("half_last"), "--recipe", "--json=a.json")
        text = self.run_program(*QUICK, *words).stdout
        self.assert_fits_a_screen(text)
        self.assertRegex(text, r"(?s)^The engine alone makes .*enqueueV3.*cudaStreamSynchronize")
        self.assertEqual(self.run_program("report", "a.json").stdout, text)


class Programs(ProgramTest):
    def run_under(self, command, binding, mode, code=0):
        """The report, and what the program printed."""
        if not importlib.util.find_spec(PACKAGES[binding]):
            self.skipTest(PACKAGES[binding] + " is not installed")
        name = "{}-{}-{}".format(command, binding, mode)
        saved = Path(os.environ.get("JX_KEEP", self.folder), name + ".json")
        words = ("--inject", INJECTIONS[0], "--json", saved, "--record", saved.with_suffix(".jxr"))
        program = (sys.executable, PROGRAMS / "with_{}.py".format(binding), engine("segment"), mode)
        words += ("--no-predict",) * (command == "trace")
        done = self.run_program(command, *words, "--", *program, code=code)
        saved.with_suffix(".txt").write_text(done.stdout)
        return json.loads(saved.read_text()), done.stdout

    def check_trace(self, binding, mode, advice):
        report, text = self.run_under("trace", binding, mode)
        timer_us, events_us = map(float, text.split()[:2])
        row = line_named(report, "copy")
        (finding,) = [f for f in report["findings"] if f["id"] == "wait-billed-to-copy"]
        self.assertEqual(finding["line"], row["line"])
        self.assertIn(advice, finding["advice"])
        # The program's own events include what ran before the copy was called.
        self.assertLess(row["wait_us"] / row["calls"], 1.1 * events_us)
        self.assertAlmostEqual(row["blocked_us"] / row["calls"] / timer_us, 1, delta=0.25)
        source = (PROGRAMS / "with_{}.py".format(binding)).read_text().splitlines()
        mark = "# replay" if mode == "graph" else "# engine"
        (line,) = [n + 1 for n, text in enumerate(source) if text.endswith(mark)]
        # The proxy sees no kernel inside a graph.
        named = (
            ":{}" if (mode, WAY) == ("graph", "proxy") else "TensorRT engine enqueued at line {} "
        )
        self.assertIn(named.format(line), row["waited_for"][0]["name"])

    def test_trace_pycuda(self):
        self.check_trace("pycuda", "pageable", "pycuda.driver.Event")

    def test_trace_cuda_python(self):
        self.check_trace("cuda_python", "pageable", "cudart.cudaEventRecord")

    def test_trace_graph(self):
        self.check_trace("cuda_python", "graph", "cudart.cudaEventRecord")

    def test_trace_the_forum_threads_loop(self):
        self.check_trace("torch", "pageable", "torch.cuda.Event")

    def check_races(self, binding, planted):
        def certain(mode):
            report, _ = self.run_under("check", binding, mode, code=int(mode == "racy"))
            return {
                (row["finding"], row["text"].split("# ")[-1], row["other_text"].split("# ")[-1])
                for row in report["results"]
                if row["certainty"] == "certain"
            }

        engine("segment")
        racy, fixed = corpus.side_by_side(certain, ["racy", "fixed"])
        self.assertEqual(racy, {(found, name, name + " by") for name, found in planted.items()})
        self.assertEqual(fixed, set())

    def test_check_pycuda(self):
        self.check_races("pycuda", {"upload": corpus.WRITE, "download": corpus.READ})

    def test_check_cuda_python(self):
        planted = {"other-stream": "unordered-streams", "graph": corpus.READ, "mapped": corpus.READ}
        self.check_races("cuda_python", planted)

    def test_check_torch(self):
        self.check_races("torch", {"output": "unordered-streams", "input": "unordered-streams"})
