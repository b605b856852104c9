"""What the tests of the whole program share."""

import functools
import itertools
import json
import os
import shutil
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ["JX_PROGRAM"]
NO_GPU = {"CUDA_VISIBLE_DEVICES": "-1"}
NUMBERS = itertools.count(1)
WAY = os.environ.get("JX_WAY", "cupti")
INJECTIONS = ["proxy"] if WAY == "proxy" else ["driver", "preload"]
only_with_cupti = unittest.skipIf(WAY != "cupti", "it is about CUPTI")
only_with_proxy = unittest.skipIf(WAY != "proxy", "it is about the proxy")


def execute(command, env=None, stdin=b"", **options):
    done = subprocess.run(
        [str(word) for word in command],
        input=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=dict(os.environ, **(env or {})),
        timeout=1500,
        **options,
    )
    done.stdout = done.stdout.decode()
    done.stderr = done.stderr.decode()
    return done


@functools.lru_cache(maxsize=None)
def validator():
    import jsonschema

    schema = json.loads((ROOT / "docs/report.schema.json").read_text(encoding="utf-8"))
    kind = jsonschema.validators.validator_for(schema)
    kind.check_schema(schema)
    return kind(schema)


def validate(report):
    if not os.environ.get(
        "JX_WITHOUT_SCHEMA"
    ):  # set by validate-board, where there is no jsonschema
        validator().validate(report)


def npy(shape, values):
    header = "{{'descr': '<f4', 'fortran_order': False, 'shape': {}, }}\n".format(shape).encode()
    data = struct.pack("<{}f".format(len(values)), *values)
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + data


def require_gpu():
    """For setUpModule."""
    probe = ["bench", "--size=8x8", "--inference=0", "--runs=1", "--seconds=10ms"]
    done = execute([PROGRAM] + probe)
    if done.returncode != 3:
        return
    if os.environ.get("JX_REQUIRE_GPU"):
        raise AssertionError(done.stderr)
    raise unittest.SkipTest(done.stderr)


def users_program(name):
    """One of tests/programs, as it was linked for the driver in use."""
    return Path(os.environ.get("JX_FAKE", Path(PROGRAM).parent), name)


def use_fake_driver():
    """For setUpModule."""
    folder = Path(PROGRAM).with_name("fake-cuda")
    if not folder.exists():
        raise unittest.SkipTest("the fake driver needs CUDA 12.4's headers, with CUPTI's")
    if os.environ.get("JX_EMULATOR"):
        raise unittest.SkipTest("this machine's Python and shell cannot load its libraries")
    os.environ.update(
        JX_FAKE=str(folder),
        LD_LIBRARY_PATH=str(folder),
        JETSON_XFER_CUPTI=str(folder / "libcupti.so.1"),
    )
    os.environ.pop("JX_KEEP", None)


def use_way():
    """For the end of setUpModule. A file that calls this is run once for each JX_WAY."""
    if WAY == "proxy":
        os.environ["JETSON_XFER_CUPTI"] = "/no/libcupti.so"


def assert_way(test, report):
    test.assertEqual(report["config"]["way_in"], WAY)


class ProgramTest(unittest.TestCase):
    """Each test runs in a folder of its own."""

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, str(self.folder))

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def run_program(self, *words, code=0, **options):
        done = execute((PROGRAM,) + words, cwd=str(self.folder), **options)
        self.assertEqual(done.returncode, code, done.stdout[:3000] + done.stderr)
        return done

    def report_of(self, *words, **options):
        end = words.index("--") if "--" in words else len(words)
        report = json.loads(
            self.run_program(*words[:end], "--json=-", *words[end:], **options).stdout
        )
        validate(report)
        if os.environ.get("JX_KEEP") and words[0] != "report":  # for validate-board's archive
            name = "{}.{}.json".format(self.id().split(".", 1)[1], next(NUMBERS))
            Path(os.environ["JX_KEEP"], name).write_text(json.dumps(report))
        return report

    def assert_refused(self, words, *phrases, **options):
        done = self.run_program(*words, code=2, **options)
        self.assertEqual(done.stdout, "")
        for phrase in phrases:
            self.assertIn(phrase, done.stderr)

    def assert_fits_a_screen(self, text, height=None):
        lines = text.splitlines()
        self.assertLessEqual(max(map(len, lines)), 100, text)
        if height:
            self.assertLessEqual(len(lines), height, text)
