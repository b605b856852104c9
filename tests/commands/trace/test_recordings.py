"""Real recordings of the planted programs, analysed again with no GPU."""

import json
import re
import tarfile
from pathlib import Path

from support import planted
from support.harness import NO_GPU, ProgramTest

FOLDER = Path(__file__).resolve().with_name("v1")


def leaves(value, path=""):
    if isinstance(value, (dict, list)):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return {k: v for key, item in items for k, v in leaves(item, f"{path}/{key}").items()}
    return {path: value}


class ReleasedFormat(ProgramTest):
    """Each recording of format 1, beside the report that the release of that format gave for it."""

    def setUp(self):
        super().setUp()
        with tarfile.open(str(FOLDER / "their-reports.tar.xz")) as archive:
            self.theirs = {
                Path(member.name).stem: json.loads(archive.extractfile(member).read().decode())
                for member in archive
                if member.isfile()
            }

    def test_each_gives_the_same_report(self):
        self.assertCountEqual(self.theirs, [path.stem for path in FOLDER.glob("*.jxr")])
        for name in sorted(set(self.theirs) - {"graph-pageable", "may-block", "both-ways"}):
            ours = leaves(self.report_of("report", FOLDER / (name + ".jxr")))
            for path, value in leaves(self.theirs[name]).items():
                if isinstance(value, float):
                    self.assertAlmostEqual(ours[path], value, delta=0.002, msg=name + path)
                elif (name, path) != ("cpp-late-error", "/findings/1/advice"):
                    self.assertEqual(ours[path], value, name + path)

    def test_a_graph_with_a_pageable_download_gains_the_row_that_it_lacked(self):
        report = self.report_of("report", FOLDER / "graph-pageable.jxr")
        theirs = [row["id"] for row in self.theirs["graph-pageable"]["results"]]
        self.assertEqual([row["id"] for row in report["results"]], ["assorted.cu:28"] + theirs)
        self.assertEqual(planted.ids(report), ["wait-billed-to-copy"])

    def test_a_prefetch_that_was_wait_is_transfer(self):
        ours = self.report_of("report", FOLDER / "may-block.jxr")["results"]
        ours = {row["id"]: row for row in ours}
        for theirs in self.theirs["may-block"]["results"]:
            row = ours[theirs["id"]]
            self.assertEqual(row["calls"], theirs["calls"])
            if "cudaMemPrefetchAsync" in row["text"]:
                self.assertEqual((theirs["transfer_us"], row["transfer_us"] > 500), (0, True))
                self.assertAlmostEqual(row["blocked_us"], theirs["blocked_us"], delta=0.002)

    def test_a_row_for_both_directions_becomes_two(self):
        theirs = self.theirs["both-ways"]["results"][0]
        ours = self.report_of("report", FOLDER / "both-ways.jxr")["results"]
        ours = [row for row in ours if row["line"] == theirs["line"]]
        self.assertCountEqual([row["direction"] for row in ours], ["to_host", "to_device"])
        for key in ["calls", "bytes", "blocked_us", "wait_us"]:
            self.assertAlmostEqual(sum(row[key] for row in ours), theirs[key], delta=0.002)

    def test_their_reports_compare_with_ours(self):
        for name in ["healthy-driver", "every-kind-planted", "both-ways"]:
            base = self.write("base.json", json.dumps(self.theirs[name]))
            self.run_program("compare", base, FOLDER / (name + ".jxr"))


class Format2(ProgramTest):
    def test_each_gives_what_the_live_run_did(self):
        paths = sorted(FOLDER.with_name("v2").glob("*.jxr"))
        reports = {path.stem: self.report_of("report", path) for path in paths}
        for language in ["cpp", "cupy"]:
            planted.check_planted(
                self, language, "pageable-copy", reports[language + "-pageable-copy"]
            )
        planted.check_planted(self, "cpp", "late-error", reports["cpp-late-error"])
        planted.check_every_kind(self, reports["every-kind-planted"])
        for language, cause in [("cpp", "cpu-bound"), ("torch", "many-small-copies")]:
            for way in ["cupti", "proxy"]:
                report = reports["-".join((language, cause, way))]
                planted.check_planted(self, language, cause, report)
        checks = [path for path in paths if path.stem.startswith("check-")]
        self.assertGreater(len(checks), 3)
        for path in checks:
            live = json.loads(path.with_suffix(".json").read_text())["results"]
            for key in ["id", "certainty", "count", "other_line"]:
                rows = reports[path.stem]["results"]
                self.assertEqual([row[key] for row in rows], [row[key] for row in live])

    def test_a_shared_gpu_is_found_by_both_ways_in(self):
        for way, lost in [("cupti", "about 4.40 ms"), ("proxy", "at least 1.15 ms")]:
            report = self.report_of("report", FOLDER.with_name("v2") / f"shared-gpu-{way}.jxr")
            (finding,) = [one for one in report["findings"] if one["id"] == "shared-gpu"]
            self.assertIn(lost + " is pauses", finding["message"])
            self.assertNotIn("shared-gpu", report["not_looked_for"])

    def test_a_shared_gpu_that_events_miss_is_not_ruled_out(self):
        report = self.report_of("report", FOLDER.with_name("v2") / "shared-gpu-in-step-proxy.jxr")
        self.assertIn("shared-gpu", report["not_looked_for"])

    def test_the_process_whose_turns_events_may_have_missed_is_named(self):
        path = FOLDER.with_name("v2") / "two-processes-proxy.jxr"
        self.assertEqual(self.report_of("report", path)["other_cuda_users"], ["two_processes"])
        said = "CUDA was also in use by two_processes"
        self.assertIn(said, " ".join(self.run_program("report", path).stdout.split()))
        alone = path.with_name("two-processes-control-proxy.jxr")
        self.assertNotIn("also in use", " ".join(self.run_program("report", alone).stdout.split()))

    def test_a_launch_bound_loop_is_found_by_events(self):
        for name, is_bound in [("launch-bound", True), ("launch-bound-control", False)]:
            report = self.report_of("report", FOLDER.with_name("v2") / f"cupy-{name}-proxy.jxr")
            self.assertEqual(report["loops"][0]["limit"] == "launches", is_bound)
            self.assertEqual("launch-bound" in planted.ids(report), is_bound)

    def test_a_truncated_one_is_read_as_far_as_it_is_whole(self):
        whole = FOLDER.with_name("v2").joinpath("stopped.jxr").read_bytes()
        part = self.report_of("report", "-", stdin=whole[: len(whole) * 3 // 4])
        self.assertEqual(planted.ids(part), ["incomplete", "wait-billed-to-copy"])
        self.assert_refused(["report", "-"], "truncated", stdin=whole[:100])
        self.assert_refused(["report", "-"], "decompress", stdin=whole[:-6] + b"damage")


class Recordings(ProgramTest):
    def analysed(self, name):
        return self.report_of("report", FOLDER / (name + ".jxr"))

    def test_each_planted_cause_is_found_and_its_control_is_not_accused(self):
        for language in ["cpp", "torch", "cupy"]:
            for cause in planted.CAUSES[language]:
                name = language + "-" + cause
                with self.subTest(name):
                    planted.check_planted(self, language, cause, self.analysed(name))
                    planted.check_control(self, language, cause, self.analysed(name + "-control"))

    def test_every_kind_of_call(self):
        for program in ["planted", "planted-shared"]:
            planted.check_every_kind(self, self.analysed("every-kind-" + program))

    def test_a_healthy_program_has_no_finding_and_its_sync_has_a_ceiling(self):
        for way in ["driver", "preload"]:
            report = self.analysed("healthy-" + way)
            self.assertEqual((report["findings"], report["complete"]), ([], True))
            self.assertLess(planted.line_named(report, "healthy")["ceiling_us"], 10000)

    def test_the_forum_threads_loop_reads_as_its_answer(self):
        text = self.run_program("report", FOLDER / "torch-wait-billed-to-copy.jxr").stdout
        self.assertRegex(
            text, r"^.* fps, .*Limit: the GPU.\n.*\n\nplanted_torch.py:\d+\n +mask = mask.cpu"
        )
        self.assertRegex(" ".join(text.split()), "2.0 MiB each.* at most .*torch.cuda.Event")

    def test_every_recording_fits_a_screen_and_its_report_prints_the_same(self):
        for path in sorted(FOLDER.glob("*.jxr")):
            with self.subTest(path.name):
                text = self.run_program("report", path, "--json=a.json").stdout
                account, *changes = re.split(r"\n(?=Now |No rates )", text)
                self.assert_fits_a_screen(account, height=45)
                for ranked_list in changes:
                    self.assert_fits_a_screen(ranked_list, height=24)
                self.assertEqual(self.run_program("report", "a.json").stdout, text)

    def test_a_truncated_one_is_read_as_far_as_it_is_whole(self):
        whole = (FOLDER / "stopped.jxr").read_bytes()
        half = self.report_of("report", "-", stdin=whole[: len(whole) * 3 // 4])
        self.assertEqual(
            (half["complete"], planted.ids(half)), (False, ["incomplete", "wait-billed-to-copy"])
        )
        self.assertLess(
            half["results"][0]["calls"], self.analysed("stopped")["results"][0]["calls"]
        )
        self.assert_refused(["report", "-"], "truncated", stdin=whole[:100])
        self.assert_refused(["report", "-"], "version 3", stdin=whole[:22] + b"\3" + whole[23:])

    def test_bench_takes_a_trace_or_says_why_not(self):
        self.run_program("bench", "--like", FOLDER / "stopped.jxr", code=3, env=NO_GPU)
        self.assert_refused(["bench", "--like", FOLDER / "cpp-spin-wait.jxr"], "--size")
        report = self.analysed("stopped")
        report["runs"][0]["loop"] = None
        self.write("a.json", json.dumps(report))
        self.assert_refused(["bench", "--like=a.json"], "no frame loop")
