"""The injected library as a guest in other programs, with no GPU."""

import unittest
from pathlib import Path

from support.harness import PROGRAM, ProgramTest, execute

LIBRARY = Path(PROGRAM).with_name("libjetson-xfer-inject.so")


def setUpModule():
    if not LIBRARY.exists():
        raise unittest.SkipTest("this build has no CUPTI")


class Library(ProgramTest):
    def preloaded(self, **env):
        env = dict(env, LD_PRELOAD=str(LIBRARY), JETSON_XFER_TRACE_FOLDER=str(self.folder))
        done = execute(["sh", "-c", "echo out; exit 7"], env=env)
        self.assertEqual((done.returncode, done.stdout, done.stderr), (7, "out\n", ""))
        return sorted(path.name for path in self.folder.iterdir())

    def test_it_exports_one_symbol_and_needs_only_the_c_library(self):
        exported = execute(["nm", "--dynamic", "--defined-only", LIBRARY]).stdout.split()
        self.assertEqual(exported[2::3], ["InitializeInjection"])
        self.assertNotRegex(execute(["ldd", LIBRARY]).stdout, r"stdc\+\+|gcc_s|cuda|cupti")

    def test_it_says_that_it_was_loaded_and_changes_nothing(self):
        self.assertEqual(self.preloaded(), ["loaded"])

    def test_it_says_when_there_is_no_cupti(self):
        words = self.preloaded(JETSON_XFER_ATTACH_EARLY="1", JETSON_XFER_CUPTI="/no/libcupti.so")
        self.assertEqual(words, ["loaded", "no-cupti"])
        self.assertIn("/no/libcupti.so", (self.folder / "no-cupti").read_text())
