"""The reader of Python's stack, on this Python and on each that JX_PYTHONS lists."""

import os
import re
import sys
from pathlib import Path

from support.harness import PROGRAM, ProgramTest, execute

PYTHONS = [sys.executable] + [path for path in os.environ.get("JX_PYTHONS", "").split(":") if path]

PACKAGE = """
import ctypes, os, sys
probe = ctypes.CDLL(sys.argv[1])
probe.where_am_i.restype = ctypes.c_char_p
def cpu(version=None):
    sys.stdout.buffer.write(probe.where_am_i(version) + b"\\n")
class Results:
    def __init__(self, last):
        if last:
            cpu()
def key():
    return probe.stack_key()
def through_c():
    list(map(cpu, [None]))
"""
SCRIPT = """import sys, threading
sys.path.insert(0, sys.argv[2])
import framework
framework.cpu()
def step():
    for _ in range(100):
        pass
    framework.through_c()
step()
def frames():
    yield framework.cpu()
next(frames())
class Model:
    def __init__(self):
        framework.cpu()
for target in (Model, framework.cpu):
    worker = threading.Thread(target=target)
    worker.start()
    worker.join()
for i in range(100):
    framework.Results(i == 99)
keys = [framework.key() for _ in range(2)] + [framework.key(), framework.key()]
print(keys[0] == keys[1], len(set(keys)), flush=True)
framework.cpu(b"3.99.0 (main)")
framework.cpu(b"3.13.0 experimental free-threading build")
def walk(depth):
    return walk(depth - 1) | walk(depth - 1) if depth else {framework.key()}
print(len(walk(8)) < 20, flush=True)
"""
EXPECTED = [
    "P:6:cpu|S:4:<module>|",
    "P:6:cpu|P:14:through_c|S:8:step|S:9:<module>|",
    "P:6:cpu|S:11:frames|S:12:<module>|",
    "P:6:cpu|S:15:__init__|",
    "P:6:cpu|",
    "P:6:cpu|P:10:__init__|S:21:<module>|",
    "True 3",
    "unknown 3.99.0",
    "unknown 3.13.0",
    "True",
]


class PythonFrames(ProgramTest):
    def test_every_frame_has_its_file_line_and_function(self):
        package = self.write("lib/site-packages/framework.py", PACKAGE)
        probe = Path(PROGRAM).with_name("libpython-frames-probe.so")
        for python in PYTHONS:
            version = execute([python, "-c", "import sys; print(sys.version_info[1])"]).stdout
            for name in ["segment.py", "café.py", "街.py", "🚗.py"]:
                script = self.write(name, SCRIPT)
                with self.subTest(python=python, script=name):
                    done = execute(
                        [python, script, probe, package.parent], env={"LC_ALL": "C.UTF-8"}
                    )
                    if int(version) > 14:
                        self.assertRegex(done.stdout, "^unknown 3." + version.strip())
                        continue
                    # Of the standard library, and of a frame that 3.13 puts under a constructor.
                    text = re.sub(
                        r"[^|\n]*threading.py:[^|]*\||__init__:0:__init__\|", "", done.stdout
                    )
                    text = text.replace(str(script), "S").replace(str(package), "P")
                    self.assertEqual(text.splitlines(), EXPECTED, done.stderr)
