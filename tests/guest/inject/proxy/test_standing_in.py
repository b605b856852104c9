"""The proxy in front of the fake driver, however a program reaches that, and the choice of way."""

import os
import shutil
import sys
from pathlib import Path

from support import planted
from support.harness import NO_GPU, ProgramTest, execute, use_fake_driver, users_program

RACE = """import ctypes as c, os, sys
{load}
kernel, made = c.c_void_p(), c.c_void_p()
cuda.cuInit(0)
launch, sync = cuda.cuLaunchKernel, cuda.cuStreamSynchronize
def ask_for(name, flags=0, through=None):
    found = c.CFUNCTYPE(c.c_int)()
    (through or cuda.cuGetProcAddress_v2)(name, c.byref(found), 13000, c.c_uint64(flags), None)
    return found
{find}
cuda.cuModuleGetFunction(c.byref(kernel), None, b"increment")
cuda.cuMemHostAlloc(c.byref(made), c.c_size_t(4096), 2)
launch(kernel, 1, 1, 1, 1, 1, 1, 0, None, (c.c_void_p * 1)(c.addressof(made)), None)  # by
{between}
c.c_int.from_address(made.value).value  # read
"""
LOAD = 'cuda = c.CDLL("libcuda.so.1")'


def setUpModule():
    use_fake_driver()


def fake(name):
    return str(Path(os.environ["JX_FAKE"], name))


class Checked(ProgramTest):
    def check(self, code, load=LOAD, find="", between="", way="proxy", **options):
        script = self.write("app.py", RACE.format(load=load, find=find, between=between))
        words = ["check", "--inject", way, "--", sys.executable, script]
        return self.report_of(*words, code=code, **options)

    def assert_race_and_fix(self, **parts):
        (row,) = self.check(1, **parts)["results"]
        self.assertRegex(row["text"] + row["other_text"], "# read.*# by$")
        self.assertIn("kernel increment", row["message"])
        self.assertEqual(self.check(0, between="sync(None)", **parts)["results"], [])


class Reaching(Checked):
    def test_by_each_name_and_path(self):
        copy = shutil.copy(fake("libcuda.so.1"), str(self.folder / "vendor-driver.bin"))
        for name in ["libcuda.so", fake("libcuda.so.1"), fake("old/libcuda.so.1.1"), copy]:
            with self.subTest(name):
                self.assert_race_and_fix(load="cuda = c.CDLL({!r})".format(name))

    def test_with_each_flag_of_dlopen(self):
        for flags in ["os.RTLD_DEEPBIND", "os.RTLD_GLOBAL"]:
            self.assert_race_and_fix(load='cuda = c.CDLL("libcuda.so.1", {})'.format(flags))

    def test_after_it_was_unloaded(self):
        unload = 'import _ctypes; _ctypes.dlclose(c.CDLL("libcuda.so.1")._handle)\n'
        self.assert_race_and_fix(load=unload * 4 + LOAD)

    def test_through_cu_get_proc_address_in_each_form(self):
        find = """ask = ask_for(b"cuGetProcAddress")
launch, sync = ask_for(b"cuLaunchKernel", {}, ask), ask_for(b"cuStreamSynchronize", {}, ask)"""
        for per_thread in [0, 2]:
            self.assert_race_and_fix(find=find.format(per_thread, per_thread))
        # The thread's own stream is not the legacy one, where the kernel is.
        self.check(1, find=find.format(0, 2), between="sync(None)")

    def test_the_loaders_own_choice_stands_and_what_it_lacks_stays_absent(self):
        probe = """for library in [cuda, c.CDLL(None)]:
    assert not hasattr(library, "cuGetProcAddress_v2") and not hasattr(library, "cuFuncGetName")"""
        self.assert_race_and_fix(find=probe, env={"LD_LIBRARY_PATH": fake("old")})

    def test_linked_programs_on_an_old_driver(self):
        env = {"LD_LIBRARY_PATH": fake("old") + ":" + fake("")}
        words = ["--inject=proxy", "--", users_program("racy"), "camera"]
        (row,) = self.report_of("check", *words, code=1, env=env)["results"]
        self.assertIn("kernel convert", row["message"])


class EndOfContext(Checked):
    def test_only_the_last_detach_ends_the_work(self):
        retain = """context = c.c_void_p()
for _ in range(2): cuda.cuDevicePrimaryCtxRetain(c.byref(context), 0)"""
        self.check(1, find=retain, between="cuda.cuCtxDetach(context)")
        self.check(0, find=retain, between="for _ in range(2): cuda.cuCtxDetach(context)")


class NotSeen(Checked):
    def assert_bypassed(self, report):
        self.assertFalse(report["complete"])
        self.assertIn("bypassed our library", " ".join(f["message"] for f in report["findings"]))
        self.assertNotIn("certain", [row["certainty"] for row in report["results"]])

    def test_an_unknown_call_keeps_its_arguments_and_leaves_later_hazards_possible(self):
        call = """given = c.c_double()
assert cuda.cuStreamWaitInAFutureWay(None, c.c_double(0.25), c.byref(given)) == 0
assert given.value == 0.25"""
        report = self.check(4, between=call)
        self.assertEqual([row["certainty"] for row in report["results"]], ["possible"])
        self.assertIn(("unknown-calls", 1), [(g["id"], g["count"]) for g in report["not_checked"]])
        trace = self.report_of("trace", "--inject=proxy", "--", sys.executable, "app.py")
        self.assertIn("unknown-calls", planted.ids(trace))

    def test_a_form_that_the_driver_does_not_export(self):
        self.assert_bypassed(self.check(4, between='ask_for(b"cuCtxSynchronize")()'))

    def test_a_process_that_lost_the_preload_beside_one_that_is_clean(self):
        script = '"$0" fixed udp; env -u LD_PRELOAD "$0" udp'
        words = ["--inject=proxy", "--", "sh", "-c", script, users_program("racy")]
        self.assert_bypassed(self.report_of("check", *words, code=4))

    def test_a_process_that_lost_its_whole_environment(self):
        lasts = self.write("other.py", RACE.format(load=LOAD, find="", between="sleep(1)"))
        lasts.write_text("from time import sleep\n" + lasts.read_text())
        script = '"$0" fixed udp; env -i LD_LIBRARY_PATH="$LD_LIBRARY_PATH" "$@"'
        words = ["--", "sh", "-c", script, users_program("racy")]
        for way in ["--inject=proxy", "--inject=driver"]:
            report = self.report_of("check", way, *words, sys.executable, lasts, code=4)
            self.assert_bypassed(report)
        self.report_of("check", "--inject=proxy", *words, "sleep", "1")

    def test_a_process_that_only_loads_the_driver_is_no_gap(self):
        helper = "import ctypes; ctypes.CDLL('libcuda.so.1')"
        words = ["sh", "-c", '"$0" fixed udp; "$@"', users_program("racy"), sys.executable]
        self.report_of("check", "--inject=proxy", "--", *words, "-c", helper)

    def test_a_program_that_is_linked_for_gprof_is_told_so(self):
        source = """#include <dlfcn.h>
int main() { return ((int (*)(int))dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuInit"))(0); }"""
        program = self.folder / "profiled"
        built = execute(
            ["c++", "-pg", "-rdynamic", self.write("main.cpp", source), "-o", program, "-ldl"]
        )
        self.assertEqual(built.returncode, 0, built.stderr)
        self.assertIn(
            "-pg", self.run_program("check", "--inject=proxy", "--", program, code=4).stdout
        )

    def test_a_driver_in_a_namespace_of_its_own(self):
        load = """dlmopen = c.CDLL("libdl.so.2").dlmopen
dlmopen.restype = c.c_void_p
cuda = c.CDLL("", handle=dlmopen(c.c_long(-1), b"libcuda.so.1", os.RTLD_NOW))"""
        self.assertFalse(self.check(4, load=load)["complete"])

    def test_with_no_driver_the_program_runs_as_it_would_have(self):
        script = "import ctypes\ntry: ctypes.CDLL('libcuda.so.9')\nexcept OSError: print('no GPU')"
        for command in ["trace", "check"]:
            words = [command, "--inject=proxy", "--", sys.executable, "-c", script]
            done = self.run_program(*words, code=4, env=dict(NO_GPU, LD_LIBRARY_PATH=""))
            self.assertRegex(done.stdout, "^no GPU\n+Nothing was (recorded|checked)")


class Choice(Checked):
    def way_of(self, *words, **options):
        program = ["--", users_program("racy"), "fixed", "udp"]
        return self.report_of(*words, *program, **options)["config"]["way_in"]

    def test_auto_takes_cupti_where_it_works_but_not_for_a_board(self):
        self.assertEqual(self.way_of("check"), "cupti")
        self.assertEqual(self.way_of("check", "--for=orin"), "proxy")
        for cupti in ["/no/libcupti.so", "libm.so.6"]:
            self.assertEqual(self.way_of("trace", env={"JETSON_XFER_CUPTI": cupti}), "proxy")

    def test_a_program_with_a_profiler_is_told_of_the_proxy_which_leaves_it_cupti(self):
        subscribe = """cupti = c.CDLL(os.environ["JETSON_XFER_CUPTI"])
refused = cupti.cuptiSubscribe(None, c.CDLL(None).getpid, None)
sync(None)
assert bool(refused) == {}"""
        self.assertEqual(self.check(0, between=subscribe.format(False))["findings"], [])
        (finding,) = self.check(0, between=subscribe.format(True), way="auto")["findings"]
        self.assertEqual(finding["id"], "own-profiler")
        self.assertIn("--inject proxy", finding["advice"])

    def test_a_trace_says_what_events_cannot_tell_and_is_not_compared_with_cuptis(self):
        program = ["--", users_program("planted"), "wait-billed-to-copy"]
        self.run_program("trace", "--json=cupti.json", *program)
        text = self.run_program("trace", "--inject=proxy", "--json=proxy.json", *program).stdout
        self.assert_fits_a_screen(text)
        text = " ".join(text.split())
        self.assertRegex(text, r"earlier GPU work \(planted.cu:\d+ at most \d+%\)")
        self.assertRegex(text, "Kernels run at most .* Not looked for: gpu-saturated.* the proxy")
        done = self.run_program("compare", "cupti.json", "proxy.json", code=4)
        self.assertIn("way_in", done.stdout)
