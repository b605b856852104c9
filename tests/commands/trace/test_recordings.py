"""Real recordings of the planted programs, analysed again with no GPU."""

import json
from pathlib import Path

from support import planted
from support.harness import NO_GPU, ProgramTest

FOLDER = Path(__file__).resolve().with_name("v1")


class Recordings(ProgramTest):
    def analysed(self, name):
        return self.report_of("report", FOLDER / (name + ".jxr"))

    def test_each_planted_cause_is_found_and_its_control_is_not_accused(self):
        for language, causes in planted.CAUSES.items():
            for cause in causes:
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
        self.assertRegex(text, r"^planted_torch.py:\d+\n +mask = mask.cpu\(\)")
        self.assertRegex(" ".join(text.split()), "2.0 MiB each.* at most .*torch.cuda.Event")

    def test_every_recording_fits_a_screen_and_its_report_prints_the_same(self):
        for path in sorted(FOLDER.glob("*.jxr")):
            with self.subTest(path.name):
                text = self.run_program("report", path, "--json=a.json").stdout
                self.assert_fits_a_screen(text, height=45)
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
        self.assert_refused(["report", "-"], "version 2", stdin=whole[:22] + b"\2" + whole[23:])

    def test_bench_takes_a_trace_or_says_why_not(self):
        self.run_program("bench", "--like", FOLDER / "stopped.jxr", code=3, env=NO_GPU)
        self.assert_refused(["bench", "--like", FOLDER / "cpp-spin-wait.jxr"], "--size")
        report = self.analysed("stopped")
        report["runs"][0]["loop"] = None
        self.write("a.json", json.dumps(report))
        self.assert_refused(["bench", "--like=a.json"], "no frame loop")
