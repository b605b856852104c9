"""The reader of Python's stack, on this Python and on each that JX_PYTHONS lists."""

import os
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
framework.cpu(b"3.99.0 (main)")
framework.cpu(b"3.13.0 experimental free-threading build")
"""


class PythonFrames(ProgramTest):
    def test_the_innermost_line_outside_installed_packages(self):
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
                    lines = ["4:<module>", "8:step", "11:frames", "15:__init__"]
                    expected = ["{}:{}".format(script, line) for line in lines]
                    expected += ["{}:6:cpu".format(package), "{}:21:<module>".format(script)]
                    expected += ["unknown 3.99.0", "unknown 3.13.0"]
                    if int(version) > 13:
                        self.assertRegex(done.stdout, "^unknown 3." + version.strip())
                    else:
                        self.assertEqual(done.stdout.splitlines(), expected, done.stderr)
