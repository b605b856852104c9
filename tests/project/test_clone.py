"""scripts/run in a fresh clone, with a stock JetPack 4's CMake, and pip. It needs the network."""

import os
import shutil
import sys
import unittest

from support.harness import NO_GPU, ROOT, ProgramTest, execute
from support.installed import check_installed

OLD_CMAKE = '#!/bin/sh\necho "cmake version 3.10.2"\n[ "$1" = --version ]\n'
# Several times quicker than a release, and it needs the same files.
QUICK = {"CMAKE_BUILD_TYPE": "None", "CUDAARCHS": "87-real"}
if shutil.which("clang++-14"):  # which takes half of gcc's time
    QUICK["CXX"] = "clang++-14"


def setUpModule():
    if not os.environ.get("JX_SLOW"):
        raise unittest.SkipTest("it builds everything again; give scripts/test --slow")


class Clone(ProgramTest):
    def test_it_gets_a_newer_cmake_builds_and_runs(self):
        clone = self.folder / "a clone"
        self.assertEqual(execute(["git", "clone", "-q", ROOT, clone]).returncode, 0)
        self.write("bin/cmake", OLD_CMAKE).chmod(0o755)
        own = str(ROOT / ".deps")
        folders = [path for path in os.environ["PATH"].split(":") if not path.startswith(own)]
        env = dict(NO_GPU, PATH=":".join([str(self.folder / "bin")] + folders), **QUICK)
        done = execute([clone / "scripts/run", "doctor"], env=env, cwd=str(self.folder))
        self.assertEqual(done.returncode, 0, done.stderr)
        self.assertIn("installing cmake", done.stderr)
        self.assertIn("No GPU can be used", done.stdout)
        self.assertEqual(execute(["git", "-C", clone, "status", "--porcelain"]).stdout, "")

        cmake = clone / ".deps/python/cmake/data/bin/cmake"
        done = execute([cmake, "--install", clone / "build", "--prefix", self.folder / "usr"])
        self.assertEqual(done.returncode, 0, done.stderr)
        commit = execute(["git", "-C", ROOT, "rev-parse", "--short=12", "HEAD"]).stdout.strip()
        self.assertIn(commit, execute([self.folder / "usr/bin/jetson-xfer", "--version"]).stdout)
        if sys.version_info >= (3, 8):  # the oldest that scikit-build-core runs on
            tools = {"CMAKE_GENERATOR": "Unix Makefiles", "CMAKE_EXECUTABLE": str(cmake)}
            self.check_wheel(clone, dict(NO_GPU, **tools, **QUICK))

    def check_wheel(self, clone, env):
        """It takes over the clone's build, which saves compiling everything once more."""
        pip = [sys.executable, "-m", "pip"]
        settings = ["build-dir=build", "cmake.build-type=None", "cmake.define.JX_CUDA=AUTO"]
        words = ["wheel", clone, "-w", self.folder] + ["--config-settings=" + s for s in settings]
        done = execute(pip + words, env=env)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        (wheel,) = self.folder.glob("jetson_xfer-*-py3-none-linux_*.whl")
        shutil.rmtree(str(clone))
        done = execute(
            pip + ["install", "--ignore-installed", "--prefix", self.folder / "pip", wheel]
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        (program,) = self.folder.glob("pip/**/bin/jetson-xfer")
        check_installed(self, program)
