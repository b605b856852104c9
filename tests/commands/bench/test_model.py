"""`bench --model` with no GPU: its files, its search for TensorRT, and its adapter.

The adapter runs against fake modules of both generations, on this Python and on each that
JX_PYTHONS lists.
"""

import hashlib
import io
import json
import os
import pickle
import shutil
import struct
import sys
import unittest
import zipfile
from pathlib import Path

from support.harness import NO_GPU, PROGRAM, ROOT, ProgramTest, execute, validate

PYTHONS = [sys.executable] + [path for path in os.environ.get("JX_PYTHONS", "").split(":") if path]
FAKES = ROOT / "tests/fake_tensorrt"
GENERATIONS = {"bindings": ("8.2.1", "enqueueV2"), "named": ("10.3.0", "enqueueV3")}
IMAGE = {"name": "image", "input": True, "shape": [1, 3, 64, 128]}
LOGITS = {"name": "logits", "shape": [1, 19, 8, 16], "type": "HALF"}
ANY_SIZE = dict(IMAGE, shape=[1, 3, -1, -1], profile=[[1, 3, n, n] for n in (32, 64, 256)])
ANY_LOGITS = dict(LOGITS, shape=[1, 19, -1, -1])


def plan(*tensors, **spec):
    return b"ptrt" + bytes(28) + json.dumps(dict(spec, tensors=tensors)).encode()


def rtx_plan(size):
    return (b"vtrt" + struct.pack("<IQQ4B", 0, 2, size, 1, 4, 0, 76) + b"vtrt").ljust(100, b"\0")


def with_fake(generation):
    path = "{}:{}".format(FAKES, FAKES / generation)
    return dict(NO_GPU, PYTHONPATH=path, PYTHONDONTWRITEBYTECODE="1")


def checkpoint(state):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr("model/data.pkl", pickle.dumps(state, 2))
    return archive.getvalue()


class Files(ProgramTest):
    def test_what_is_no_engine_is_named_before_tensorrt_is_sought(self):
        header = b'{"names": {"0": "person"}}'
        for content, phrases in [
            (b"", ["it is empty"]),
            (b"ftrt\0\0", ["cut short"]),
            (rtx_plan(4000), ["promises 4,000 bytes, and it holds 100 bytes"]),
            (struct.pack("<I", len(header)) + header[:9], ["cut short"]),
            (
                b"\x08\x08\x12\x07pytorch",
                ["trtexec --onnx='my net.bin' --saveEngine='my net.engine'"],
            ),
            (
                checkpoint({"engine": bytearray(b"ptrt")}),
                ["torch2trt", "['engine'])\" 'my net.bin'"],
            ),
            (checkpoint({"conv.weight": 1}), ["PyTorch checkpoint", "torch.onnx.export"]),
            (b"version https://git-lfs.github.com/spec/v1\n", ["git lfs pull"]),
            (b"\x1f\x8b\x08\0", ["compressed"]),
            (b"<!DOCTYPE html>", ["not a TensorRT engine"]),
        ]:
            with self.subTest(phrases):
                self.write("my net.bin", content)
                self.assert_refused(
                    ["bench", "--model=my net.bin"], "--model 'my net.bin'", *phrases
                )

    def test_flags_that_do_not_fit(self):
        self.write("a.engine", plan(IMAGE, LOGITS))
        for words, phrase in [
            ("--model none.engine", "No such file"),
            ("--model .", "regular file"),
            ("--shape 1x3x8x8", "--shape goes with --model"),
            ("--threshold 0.5", "--threshold goes with"),
            ("--model a.engine --inference 5ms", "--inference is for the stand-in"),
            ("--model a.engine --shape image", "such as input:1x3x512x512"),
            ("--model a.engine --shape image:1x0", "--shape"),
            ("--model a.engine --plugin no/such.so", "--plugin 'no/such.so'"),
            ("--model a.engine --python no/python", "--python"),
            ("--model a.engine --json a.engine", "--json"),
            ("--core 1000", "core 1000"),
        ]:
            with self.subTest(words):
                self.assert_refused(["bench"] + words.split(), phrase)

    def test_an_engine_of_another_tensorrt(self):
        self.write("a.engine", rtx_plan(100))
        phrases = ["built by TensorRT 1.4.0 for RTX", "has TensorRT 10.3.0"]
        self.assert_refused(["bench", "--model=a.engine"], *phrases, env=with_fake("named"))


class Search(ProgramTest):
    def modules_that(self, line):
        for name in ("tensorrt", "tensorrt_bindings", "tensorrt_rtx", "tensorrt_rtx_bindings"):
            self.write("modules/{}.py".format(name), line)
        self.write("a.engine", plan(IMAGE, LOGITS))
        return dict(NO_GPU, PYTHONPATH=str(self.folder / "modules"))

    def test_none_is_exit_3_with_the_way_to_get_it_and_no_problem_for_doctor(self):
        env = self.modules_that("raise ModuleNotFoundError('No module', name=__name__)")
        done = self.run_program("bench", "--model=a.engine", code=3, env=env)
        self.assertIn("apt install python3-libnvinfer", done.stderr)
        report = self.report_of("doctor", env=env)
        self.assertEqual(
            [report["results"][-1][key] for key in ("id", "status")], ["tensorrt", "no"]
        )
        self.assertNotIn("no-tensorrt", [finding["id"] for finding in report["findings"]])

    def test_the_real_import_error_is_shown_by_doctor_too(self):
        for line, cause in [
            ("raise ImportError('libnvdla_compiler.so: cannot open')", "libnvdla_compiler.so"),
            ("import os; os.abort()", "signal 6"),
        ]:
            env = self.modules_that(line)
            done = self.run_program("bench", "--model=a.engine", code=3, env=env)
            self.assertIn(cause, done.stderr)
            findings = {each["id"]: each for each in self.report_of("doctor", env=env)["findings"]}
            self.assertIn(cause, findings["no-tensorrt"]["message"])

    def test_the_named_python_comes_before_that_on_the_path(self):
        for name, generation in ("path/python3", "named"), ("own", "bindings"):
            path = with_fake(generation)["PYTHONPATH"]
            script = '#!/bin/sh\nPYTHONPATH={} exec {} -B "$@"\n'.format(path, sys.executable)
            self.write(name, script).chmod(0o755)
        self.write("json.py", "raise SystemExit('the working folder was searched')")
        env = dict(NO_GPU, PATH="{}:{}".format(self.folder / "path", os.environ["PATH"]))
        for words, version in [([], "10.3.0"), (["--python=./own"], "8.2.1")]:
            text = self.run_program("doctor", *words, env=env).stdout
            self.assertRegex(text, "TensorRT +works: " + version)


@unittest.skipIf(
    os.environ.get("JX_EMULATOR") or os.environ.get("JX_SANITIZED"),
    "this machine's Python cannot load our code",
)
class Adapter(ProgramTest):
    def setUp(self):
        super().setUp()
        self.program = self.folder / "jetson-xfer"
        shutil.copy(PROGRAM, str(self.program))
        library = Path(PROGRAM).with_name("libfake-model-library.so")
        (self.folder / "libjetson-xfer-model.so").symlink_to(library)

    def bench(self, content, *words, generation="named", python=sys.executable, code=4):
        """The report, which has no figures, or else the error."""
        if content:
            words += ("--model", self.write("a.engine", content).name)
        command = (self.program, "bench", "--runs=1", "--json=a.json", "--python", python) + words
        done = execute(command, cwd=str(self.folder), env=with_fake(generation))
        self.assertEqual(done.returncode, code, done.stdout + done.stderr)
        if code == 2:
            return done.stderr
        report = json.loads((self.folder / "a.json").read_text())
        validate(report)
        return dict(report, text=" ".join(done.stdout.split()))

    def test_each_generation_on_each_python(self):
        lane = {"name": "lane", "shape": [1, 1, -1, -1], "type": "HALF", "values": [-3]}
        packed = {"name": "packed", "shape": [1, 5, 2, 2], "type": "INT8", "format": "CHW32"}
        content = plan(packed, ANY_SIZE, lane, profiles=2, plugin="stock")
        words = ("--shape=image:1x3x64x96", "--output=lane")
        for python in PYTHONS:
            for generation, (version, call) in GENERATIONS.items():
                with self.subTest(python=python, generation=generation):
                    config = self.bench(content, *words, generation=generation, python=python)[
                        "config"
                    ]
                    engine = config["engine"]
                    self.assertEqual((engine["tensorrt"], engine["call"]), (version, call))
                    self.assertEqual(engine["sha256"], hashlib.sha256(content).hexdigest())
                    sizes = [(t["name"], t["bytes"]) for t in engine["inputs"] + engine["outputs"]]
                    self.assertEqual(sizes, [("image", 73728), ("packed", 128), ("lane", 192)])
                    # Only a value that was written to the right address makes it 0.
                    self.assertEqual((config["model"], config["threshold"]), ("a.engine", 0))

    def test_an_implicit_batch(self):
        tensors = [dict(tensor, shape=tensor["shape"][1:]) for tensor in (IMAGE, LOGITS)]
        engine = self.bench(plan(*tensors, implicit=True), generation="bindings")["config"][
            "engine"
        ]
        self.assertEqual((engine["call"], engine["mask_output"]), ("enqueue", "logits"))

    def test_the_header_of_ultralytics_is_skipped(self):
        header = json.dumps({"names": {"0": "person"}}).encode()
        content = struct.pack("<I", len(header)) + header + plan(IMAGE, LOGITS)
        report = self.bench(content)
        self.assertEqual(report["config"]["engine"]["sha256"], hashlib.sha256(content).hexdigest())
        self.assertIn("The mask is made of logits (1x19x8x16 float16)", report["text"])
        self.assertIn("mapped/logits/bound", [row["id"] for row in report["results"]])

    def test_a_detectors_outputs_cross_as_they_are(self):
        boxes = {"name": "boxes", "shape": [1, -1, 4], "most": 1600}
        content = plan(IMAGE, boxes, {"name": "count", "shape": [], "type": "INT32"})
        report = self.bench(content)
        self.assertEqual({row["payload"] for row in report["results"]}, {"outputs"})
        self.assertIn("unchanged: boxes (1x?x4 float32) and count (scalar int32)", report["text"])
        self.assertIn("--payload needs a mask", self.bench(content, "--payload=rle", code=2))
        self.assertIn("--save-mask", self.bench(content, "--save-mask=m.png", code=2))

    def test_each_refusal_names_its_cause(self):
        dynamic = plan(ANY_SIZE, ANY_LOGITS)
        classes = {"name": "map", "shape": [1, 8, 16], "type": "INT32", "values": [300]}
        for content, words, phrases in [
            (dynamic, [], ["input 'image'", "--shape image:1x3x64x64"]),
            (dynamic, ["--shape=1x3x512x64"], ["from 1x3x32x32 to 1x3x256x256"]),
            (plan(IMAGE, LOGITS), ["--shape=img:1x3x64x128"], ["image (1x3x64x128 float32)"]),
            (plan(IMAGE, LOGITS), ["--output=logit"], ["no output 'logit'", "logits (1x19"]),
            (plan(IMAGE, LOGITS), ["--threshold=-1"], ["--threshold is for one channel"]),
            (plan(IMAGE, classes), [], ["holds 300", "--output none"]),
            (plan(dict(IMAGE, location="HOST"), LOGITS), [], ["'image' is a shape tensor"]),
            (plan(plugin="MyPlugin"), [], ["could not find plugin", "with --plugin"]),
            (plan(), ["--plugin=libnone.so"], ["--plugin 'libnone.so'", "cannot open"]),
            (plan(error="Version tag does not match"), [], ["Version tag", "another version"]),
            (plan(error="expecting compute 8.7 got compute 7.2"), [], ["8.7", "another GPU"]),
        ]:
            for generation in GENERATIONS:
                with self.subTest(phrases, generation=generation):
                    error = self.bench(content, *words, generation=generation, code=2)
                    for phrase in phrases:
                        self.assertIn(phrase, error)

    def test_tensorrts_own_words_reach_the_report(self):
        text = self.bench(plan(IMAGE, LOGITS, fails="Cask convolution execution"), code=5)["text"]
        self.assertIn('the enqueue failed. TensorRT says: "Cask convolution execution"', text)
        self.assertIn(
            "different models", self.bench(plan(IMAGE, LOGITS, warning="different models"))["text"]
        )

    def test_like_repeats_a_model_but_loads_no_plugin_unasked(self):
        plugin = "--plugin=libresolv.so.2"
        content = plan(ANY_SIZE, ANY_LOGITS, plugin="ns_initparse")
        first = self.bench(content, plugin, "--shape=1x3x64x96", "--size=50x40", "--payload=runs")
        shutil.copy(str(self.folder / "a.json"), str(self.folder / "first.json"))
        self.assertIn("Add --plugin", self.bench(None, "--like=first.json", code=2))
        self.assertEqual(self.bench(None, "--like=first.json", plugin)["config"], first["config"])
        self.write("a.engine", content + b" ")
        self.assertIn("its content is not", self.bench(None, "--like=first.json", plugin, code=2))

    def test_compare_shows_the_hash_and_the_version(self):
        base = self.bench(plan(IMAGE, LOGITS), generation="bindings")["config"]["engine"]
        shutil.copy(str(self.folder / "a.json"), str(self.folder / "base.json"))
        self.bench(plan(IMAGE, LOGITS, rebuilt=True))
        text = execute([PROGRAM, "compare", "base.json", "a.json"], cwd=str(self.folder)).stdout
        for phrase in (base["sha256"][:12], "8.2.1", "10.3.0"):
            self.assertIn(phrase, text)
