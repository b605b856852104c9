"""The injected library and the shim as guests in other programs, with no GPU."""

import re
import signal
import sys
import unittest
from pathlib import Path

from support.harness import PROGRAM, ROOT, ProgramTest, execute

LIBRARY = Path(PROGRAM).with_name("libjetson-xfer-inject.so")
SHIM = LIBRARY.with_name("libjetson-xfer-shim.so")


def setUpModule():
    if not LIBRARY.exists():
        raise unittest.SkipTest("this build has no CUDA")


class Shim(ProgramTest):
    def test_it_needs_only_the_c_library_and_wraps_what_the_manual_lists(self):
        self.assertNotRegex(execute(["ldd", SHIM]).stdout, r"stdc\+\+|gcc_s")
        exported = set(execute(["nm", "--dynamic", "--defined-only", SHIM]).stdout.split()[2::3])
        section = (ROOT / "docs/check.md").read_text().split("## System calls")[1].split("\n## ")[0]
        listed = re.findall(r"`(\w+)`", "".join(re.findall(r"^\|.*", section, re.M)))
        wrapped = {
            name
            for name in exported
            if not re.match("jetson_xfer|_(end|edata|_bss|_end|init|fini|bss)", name)
        }
        self.assertEqual(wrapped, set(listed))

    def test_python_crashes_as_it_would_without_it(self):
        crash = "import faulthandler as f; f.enable(); print(1, flush=True); f._sigsegv()"
        done = execute([sys.executable, "-c", crash], env={"LD_PRELOAD": str(SHIM)})
        self.assertEqual((done.returncode, done.stdout), (-signal.SIGSEGV, "1\n"))
        self.assertIn("Segmentation fault", done.stderr)


class Library(ProgramTest):
    def preloaded(self, **env):
        env = dict(env, LD_PRELOAD=str(LIBRARY), JETSON_XFER_TRACE_FOLDER=str(self.folder))
        done = execute(["sh", "-c", "echo out; exit 7"], env=env)
        self.assertEqual((done.returncode, done.stdout, done.stderr), (7, "out\n", ""))
        return sorted(path.name for path in self.folder.iterdir())

    def test_it_exports_only_its_hooks_and_needs_only_the_c_library(self):
        exported = execute(["nm", "--dynamic", "--defined-only", LIBRARY]).stdout.split()
        hooks = ["InitializeInjection", "InitializeInjectionNvtx2", "__gmon_start__"]
        wakes = ["pthread_cond_broadcast", "pthread_cond_signal", "sem_post"]
        self.assertCountEqual(exported[2::3], hooks + wakes + ["_exit", "_Exit"])
        self.assertNotRegex(execute(["ldd", LIBRARY]).stdout, r"stdc\+\+|gcc_s|cuda|cupti")

    def test_it_takes_little_of_each_threads_stack(self):
        (line,) = re.findall(r"^ +TLS .*", execute(["readelf", "-lW", LIBRARY]).stdout, re.M)
        self.assertLess(int(line.split()[5], 16), 1024)

    def test_it_says_that_it_was_loaded_and_changes_nothing(self):
        self.assertEqual(self.preloaded(), ["loaded"])

    def test_it_says_when_there_is_no_cupti(self):
        words = self.preloaded(JETSON_XFER_ATTACH_EARLY="1", JETSON_XFER_CUPTI="/no/libcupti.so")
        self.assertEqual(words, ["loaded", "no-cupti"])
        self.assertIn("/no/libcupti.so", (self.folder / "no-cupti").read_text())
