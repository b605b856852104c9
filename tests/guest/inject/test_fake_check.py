"""`check` from end to end on the fake driver, by the GPU's own tests."""

import sys

from support import corpus
from support.harness import only_with_cupti, use_fake_driver, use_way, users_program

from gpu import test_check, test_lines

START = """import ctypes as c, os
cuda, kernel, made = c.CDLL("libcuda.so.1"), c.c_void_p(), c.c_void_p()
cuda.cuInit(0)
cuda.cuModuleGetFunction(c.byref(kernel), None, b"increment")
def launch(pointer):
    parameters = (c.c_void_p * 1)(c.addressof(pointer))
    cuda.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, parameters, None)
"""
RACE = """cuda.cuMemHostAlloc(c.byref(made), c.c_size_t(4096), 2)
launch(made)  # by
{}
print(c.c_int.from_address(made.value).value)  # read
"""
EGL_FRAME = """frame = (c.c_void_p * 8)()
cuda.cuGraphicsEGLRegisterImage(c.byref(made), None, 0)
cuda.cuGraphicsResourceGetMappedEglFrame(frame, made, 0, 0)
launch(frame)
cuda.cuGraphicsUnregisterResource(made)
launch(frame)  # The handle means nothing any more.
"""


def setUpModule():
    use_fake_driver()
    use_way()
    test_check.describe_device()


class Launches(test_lines.Launches):
    pass


class Corpus(test_check.Corpus):
    test_pytorch = test_cupy = test_numba = None


class Options(test_check.Options):
    pass


def gaps_in(report):
    return {gap["id"]: gap["count"] for gap in report["not_checked"]}


class Boards(test_check.Checked):
    def test_a_gpu_that_a_protected_page_would_fault_is_left_its_pages(self):
        for heeded, unguarded in {"neither": None, "managed": 1, "pinned": 2}.items():
            command = [users_program("streams"), "fixed", "zero-copy", "unified"]
            report = self.check(heeded, "--", *command, env={"FAKE_THOR": heeded})
            self.assertIn("ran to its end", report["text"])
            self.assertEqual(gaps_in(report).get("unguarded-buffers"), unguarded)
            self.assertEqual(report["code"], 4 if heeded == "pinned" else 0, report["text"])

    def test_snapshots_leave_a_tegras_managed_memory_as_it_would_be(self):
        names = ["unified", "kernels", "next-upload", "replay"]
        command = ["--", users_program("streams")]
        report = self.check("racy", *command, *names, env={"FAKE_TEGRA": "1"})
        self.assertEqual(test_check.certain_in(report), ["unordered-streams"] * len(names))
        report = self.check("fixed", *command, "fixed", *names, env={"FAKE_TEGRA": "1"})
        self.assertEqual(report["code"], 0, report["text"])

    def test_with_too_little_free_memory_kernels_are_counted_as_not_checked(self):
        full, command = {"FAKE_FREE_MIB": "32"}, ["--", users_program("streams")]
        for name, kernels in {"kernels": 2, "blocking-download": 1, "replay": 2}.items():
            report = self.check("full", *command, name, env=full)
            self.assertEqual((report["code"], gaps_in(report)["unknown-stores"]), (0, kernels))
            self.assertIn("No hazard found in what was checked.", report["text"])
            fixed = self.check("fixed", *command, "fixed", name, env=full)
            self.assertEqual(set(gaps_in(fixed).values()), {None})
            self.assertIn("No hazard found.", fixed["text"])
        tight = self.check("tight", *command, "kernels", env={"FAKE_FREE_MIB": "64"})
        self.assertEqual(tight["code"], 1)

    def test_no_race_is_passed_over_in_silence_where_nothing_can_be_observed(self):
        (batch,) = [b for b in corpus.RACY if b.language == "cpp" and b.between_streams]
        for name in filter(test_check.can_run, batch.names):
            with self.subTest(name):
                command = ["--", users_program("streams"), name]
                report = self.check(name, *command, env={"FAKE_FREE_MIB": "32"})
                self.assertTrue(report["results"] or "unknown-stores" in gaps_in(report))

    def test_a_long_queue_on_a_slow_gpu_is_still_learnt_from(self):
        report = self.check("late", "--", users_program("streams"), "late", env={"FAKE_SLOW": "1"})
        self.assertEqual(report["code"], 1, report["text"])

    def test_a_program_with_no_stream_of_its_own_takes_no_snapshot(self):
        aborts = {"FAKE_FREE_MIB": "no number"}  # as soon as check asks how much is free
        command = ["--", users_program("correct"), "double-buffering"]
        self.assertEqual(self.check("one", *command, env=aborts)["code"], 0)
        command = ["--", users_program("streams"), "two-readers"]
        self.assertEqual(self.check("two", *command, env=aborts)["code"], 5)


class Python(test_check.Checked):
    def run_script(self, text):
        return self.check("python", "--", sys.executable, self.write("app.py", START + text))

    def test_a_race_has_both_lines_and_its_fix_is_clean(self):
        (row,) = self.run_script(RACE.format(""))["results"]
        self.assertEqual((row["certainty"], row["line"], row["other_line"]), ("certain", 11, 7))
        self.assertEqual(self.run_script(RACE.format("cuda.cuCtxSynchronize()"))["code"], 0)

    def test_a_kernel_that_has_so_far_been_given_device_memory(self):
        earlier = "cuda.cuMemAlloc_v2(c.byref(made), c.c_size_t(4096)); launch(made)\n"
        (row,) = self.run_script(earlier + RACE.format("import time; time.sleep(0.1)"))["results"]
        self.assertEqual(row["certainty"], "certain")

    def test_an_egl_frames_array_is_no_address(self):
        (row,) = self.run_script(EGL_FRAME)["results"]
        self.assertEqual((row["finding"], row["count"]), ("array-handle-as-pointer", 1))

    @only_with_cupti
    def test_losing_cupti_is_never_clean(self):
        take_away = 'c.CDLL(os.environ["JETSON_XFER_CUPTI"]).cuptiFinalize()'
        report = self.run_script(RACE.format(take_away))
        self.assertEqual((report["code"], report["findings"][0]["id"]), (4, "records-lost"))
