"""`compare` as a CI job runs it, on real reports and recordings."""

import itertools
import json
import os
import tarfile
import xml.etree.ElementTree as ElementTree

from support.harness import PROGRAM, ROOT, ProgramTest, execute

SAVED = ROOT / "tests/output/report/v1"
BENCH = SAVED / "bench.json"
RECORDINGS = ROOT / "tests/commands/trace/v1"


def verdicts(report):
    return {row["id"]: row["verdict"] for row in report["results"]}


class Compare(ProgramTest):
    def changed(self, factor=1.0, **machine):
        """The bench report with pinned memory `factor` times as slow, as new.json."""
        report = json.loads(BENCH.read_text())
        for run in report["results"][1]["runs"]:
            run["samples_us"] = [us * factor for us in run["samples_us"]]
        report["machine"].update(machine)
        return self.write("new.json", json.dumps(report))

    def test_every_kind_passes_against_itself(self):
        for path in sorted(SAVED.glob("*.json")):
            if json.loads(path.read_text())["kind"] in ["compare", "doctor"]:
                continue
            with self.subTest(path.name):
                self.assertEqual(self.report_of("compare", path, path)["gate"], "pass")
                self.assert_fits_a_screen(self.run_program("compare", path, path).stdout, 45)

    def test_a_slowdown_opens_the_text_and_its_saved_report_prints_the_same(self):
        words = ("compare", BENCH, self.changed(1.3, cuda_driver="13.1"))
        text = self.run_program(*words, "--json=a.json", code=1).stdout
        self.assertRegex(text, r"^FAIL: 1 slower.*\n\npinned/mask\n  slower: .* \+30% \(\+2\d% to")
        self.assertRegex(text, "CUDA driver +13.0, now 13.1")
        self.assertEqual(self.run_program("report", "a.json").stdout, text)
        self.assertEqual(verdicts(self.report_of(*words, code=1))["pinned/mask"], "slower")
        self.run_program(*words, "--threshold", "40%")
        self.run_program(*words, "--metric", "delivered")

    def test_inconclusive_says_how_many_runs_and_follows_the_policy(self):
        words = ("compare", BENCH, self.changed(1.09))
        self.assertRegex(self.run_program(*words, code=4).stdout, r"--runs \d+ on each side")
        self.run_program(*words, "--inconclusive=pass")
        self.run_program(*words, "--inconclusive=FAIL", code=1)

    def test_another_gpu_is_named_and_no_policy_passes_it(self):
        words = ("compare", BENCH, self.changed(1.3, gpu="Orin"))
        text = self.run_program(*words, "--inconclusive=pass", code=4).stdout
        self.assertRegex(text, "^NOT COMPARABLE.*\n  GPU +NVIDIA H100 80GB HBM3, now Orin")
        self.assertIn("now Orin", self.run_program(*words, "--force", code=1).stdout)

    def test_junit_counts_what_stops_the_job(self):
        for factor, machine, more, code, counts in [
            (1.0, {}, [], 0, (9, 0, 0, 1)),
            (1.3, {}, [], 1, (9, 1, 0, 1)),
            (1.09, {}, [], 4, (9, 0, 0, 2)),
            (1.09, {}, ["--inconclusive=fail"], 1, (9, 1, 0, 1)),
            (1.0, {"gpu": "Orin"}, [], 4, (1, 0, 1, 0)),
        ]:
            words = ["compare", BENCH, self.changed(factor, **machine), "--output=a.xml"] + more
            self.assertRegex(self.run_program(*words, code=code).stdout, "^[A-Z]{3}")
            suite = ElementTree.parse(str(self.folder / "a.xml")).find("testsuite")
            stated = [int(suite.get(key)) for key in ["tests", "failures", "errors", "skipped"]]
            tags = ["testcase", "failure", "error", "skipped"]
            self.assertEqual(tuple(stated), counts)
            self.assertEqual(tuple(len(list(suite.iter(tag))) for tag in tags), counts)

    def test_each_planted_cause_fails_against_its_control_and_names_it(self):
        for name in ["cpp-pageable-copy", "cupy-launch-bound", "torch-many-small-copies"]:
            with self.subTest(name):
                paths = [RECORDINGS / (name + end) for end in ["-control.jxr", ".jxr"]]
                rows = verdicts(self.report_of("compare", *paths, "--force", code=1))
                new = [key.split()[0] for key in rows if rows[key] == "new-finding"]
                self.assertIn(name.split("-", 1)[1], new)

    def compare_edited(self, path, base_edit, new_edit, code):
        for name, edit in [("base.json", base_edit), ("new.json", new_edit)]:
            report = self.report_of("report", path)
            edit(report)
            self.write(name, json.dumps(report))
        return self.report_of("compare", "base.json", "new.json", code=code)

    def test_only_the_words_after_a_script_or_module_are_the_workload(self):
        def command(words):
            return lambda report: report["config"].update(command=words.split())

        for base, new, code in [
            ("./app --size 720 --post hook.py", "./app --size 2160 --post hook.py", 4),
            ("python3 -m app 720", "python3 -B -m app 720", 0),
            ("python3 -m app 720", "python3 -m app 2160", 4),
            ("python3 old.py 720", "taskset 1 python3.12 new.py 720", 0),
        ]:
            with self.subTest(new):
                self.compare_edited(SAVED / "trace.json", command(base), command(new), code)

    def test_a_new_jetpack_may_rename_a_board_and_not_swap_it(self):
        def board(name, l4t):
            return lambda report: report["machine"].update(board=name, l4t=l4t)

        base = board("NVIDIA Orin NX Developer Kit", "35.4.1")
        self.compare_edited(BENCH, base, board("NVIDIA Jetson Orin NX", "36.4.3"), 0)
        self.compare_edited(BENCH, base, board("NVIDIA Jetson Orin Nano", "36.4.3"), 4)

    def test_two_empty_scenario_reports_do_not_pass(self):
        def empty(report):
            report["results"] = []

        self.compare_edited(SAVED / "scenario.json", empty, empty, 4)

    def test_a_spin_wait_is_no_failure_in_a_frame_that_is_no_longer(self):
        def without(report):
            report["findings"] = [f for f in report["findings"] if f["id"] != "spin-wait"]

        report = self.compare_edited(RECORDINGS / "cpp-spin-wait.jxr", without, dict, 0)
        self.assertIn("added", verdicts(report).values())

    def test_a_line_that_doubles_is_slower_though_the_frame_now_ends_elsewhere(self):
        def doubled(report):
            marker = report["runs"][0]["loop"]["marker"]
            for row in report["results"]:
                for totals in [row] + row["runs"] if row["id"] == marker else []:
                    totals["calls"] *= 2
                if row["calls"] and row["id"] != marker:
                    report["runs"][0]["loop"]["marker"] = row["id"]

        report = self.compare_edited(RECORDINGS / "healthy-driver.jxr", dict, doubled, 1)
        self.assertIn("slower", verdicts(report).values())

    def test_two_real_runs_of_one_program_pass(self):
        paths = [RECORDINGS / name for name in ["healthy-driver.jxr", "healthy-preload.jxr"]]
        self.run_program("compare", *paths)

    def unpack_trial(self):
        with tarfile.open(str(ROOT / "results/gate-trial.tar.xz")) as archive:
            return [self.write(one.name, archive.extractfile(one).read()) for one in archive]

    def test_ten_real_reports_never_fail_each_other_and_a_shared_gpu_fails_them_all(self):
        paths = [path for path in self.unpack_trial() if path.match("bench-?.json")]
        self.assertEqual(len(paths), 10)
        # Under an emulator or the sanitizers, all ninety pairs would take over a minute.
        is_slow = "JX_EMULATOR" in os.environ or "JX_SANITIZED" in os.environ
        paths = paths[:2] if is_slow else paths
        pairs = itertools.permutations(paths, 2)
        codes = [execute([PROGRAM, "compare", *pair]).returncode for pair in pairs]
        self.assertLessEqual(set(codes), {0, 4})
        if not is_slow:
            self.assertEqual((codes.count(0), codes.count(4)), (11, 79))
        for path in paths:
            self.run_program("compare", path, "bench-shared.json", code=1)

    def test_a_real_pytorch_loop_passes_until_it_gains_an_item(self):
        self.unpack_trial()
        self.run_program("compare", "loop-a.json", "loop-b.json")
        timed = self.report_of("compare", "loop-runs-a.json", "loop-runs-b.json")
        self.assertEqual(verdicts(timed), {"the whole frame": "same", "loop.py:9": "same"})
        rows = self.report_of("compare", "loop-a.json", "loop-item.json", code=1)["results"]
        self.assertEqual(
            [(row["id"], row["base_id"], row["verdict"]) for row in rows[1:]],
            [("loop.py:9", None, "slower"), ("loop.py:10", "loop.py:9", "same")],
        )

    def test_either_side_may_be_standard_input_as_powershell_saves_it(self):
        content = self.changed(1.3).read_text().replace("\n", "\r\n").encode("utf-16")
        self.run_program("compare", BENCH, "-", stdin=content, code=1)
        rows = verdicts(self.report_of("compare", "-", BENCH, stdin=content))
        self.assertEqual(rows["pinned/mask"], "faster")

    def test_refusals(self):
        text = BENCH.read_text()
        self.write("twice.json", text.replace('"pinned/mask"', '"mapped/mask"'))
        self.write("cut.json", text[:9000])
        self.write("copy.json", text)
        self.run_program("compare", BENCH, BENCH, "--json=compared.json")
        for words, *phrases in [
            ([BENCH], "NEW"),
            (["-", "-"], "only one"),
            ([BENCH, "cut.json"], "'cut.json'", "truncated"),
            (["missing.json", BENCH], "'missing.json'", "No such file"),
            (["twice.json", BENCH], "'twice.json'", "two rows have the id 'mapped/mask'"),
            ([BENCH, SAVED / "trace.json"], "'bench' report", "'trace' report"),
            (["compared.json"] * 2, "can be compared"),
            ([BENCH, BENCH, "--threshold=0.05"], "write 5% or 0.05%"),
            ([BENCH, BENCH, "--threshold=-5%"], "out of range"),
            ([BENCH, BENCH, "--metric=blocked"], "--metric", "consumed"),
            ([SAVED / "scenario.json"] * 2 + ["--metric=p99"], "no times"),
            ([BENCH, BENCH, "--format=junit", "--json=-"], "--output"),
            ([BENCH, BENCH, "--format=perfetto"], "no timeline"),
            (["copy.json", BENCH, "--json=copy.json"], "also the file of BASE"),
        ]:
            with self.subTest(words):
                self.assert_refused(["compare"] + words, *phrases)
        self.assertEqual((self.folder / "copy.json").read_text(), text)
