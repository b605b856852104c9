"""`report` on the real reports in results/."""

import json
import sys

from support.harness import ROOT, ProgramTest, execute, validate

BENCH = ROOT / "results/bench.json"
RECORDING = ROOT / "tests/commands/trace/v1/healthy-driver.jxr"


class Report(ProgramTest):
    def test_every_saved_result_is_valid_and_prints(self):
        paths = list(ROOT.glob("results/*.json")) + list(ROOT.glob("tests/output/report/v*/*.json"))
        self.assertGreater(len(paths), 1)
        for path in paths:
            with self.subTest(path.name):
                report = json.loads(path.read_text())
                validate(report)
                text = self.run_program("report", path).stdout
                self.assert_fits_a_screen(text)
                self.assertIn(report["machine"]["gpu"], " ".join(text.split()))
                self.assertEqual(self.report_of("report", path), report)

    def test_the_manuals_findings_are_the_catalogues(self):
        self.run_program("--write-findings", "findings.md")
        self.assertEqual(
            (self.folder / "findings.md").read_text(),
            (ROOT / "docs/findings.md").read_text(),
            "build the target findings-page",
        )

    def test_the_manual_shows_the_fast_paths_figures(self):
        saved = ROOT / "results/targets/h200.json"
        tables = execute([sys.executable, ROOT / "scripts/targets.py", saved])
        self.assertIn("| Logits to the full mask", tables.stdout, tables.stderr)
        self.assertIn(tables.stdout, (ROOT / "docs/performance.md").read_text())

    def test_only_a_figure_over_its_target_fails_the_benchmarks(self):
        saved = json.loads((ROOT / "results/targets/h200.json").read_text())
        for ratio, code, said in [(1.02, 0, r"\A\Z"), (1.5, 1, r"\A.*1\.500.*at most 1\.05\n\Z")]:
            for figures in saved["rounds"]:
                figures["lock_step/mapped/mask/graph"]["over_bare"] = ratio
            path = self.write("changed.json", json.dumps(saved))
            done = execute([sys.executable, ROOT / "scripts/targets.py", path])
            self.assertEqual(done.returncode, code, done.stderr)
            self.assertRegex(done.stderr, said)

    def test_files_as_people_save_them(self):
        expected = self.run_program("report", BENCH).stdout
        text = BENCH.read_text()
        report = json.loads(text, parse_int=float)
        for name, content in [
            ("mark and CRLF", text.replace("\n", "\r\n").encode("utf-8-sig")),
            ("PowerShell", text.encode("utf-16")),
            ("rewritten", json.dumps(dict(report, note=[{}]), sort_keys=True).encode()),
        ]:
            with self.subTest(name):
                self.assertEqual(self.run_program("report", "-", stdin=content).stdout, expected)

    def test_refusals_name_the_file_and_the_cause(self):
        text = BENCH.read_text()
        for content, phrase in [
            ("", "empty"),
            (text[:5000], "truncated"),
            ('{"name": "package"}', "not a jetson-xfer report"),
            (text.replace('"format_version": 1', '"format_version": 2'), "newer"),
            (text.replace('"kind": "bench"', '"kind": "dance"'), "dance"),
            (text.replace('"median": ', '"median": -', 1), "results[0].consumed_us.median"),
            (text.replace('"samples_us": [', '"samples_us": [-1,', 1), "samples_us[0]"),
            (text.replace('"samples_us": [', '"samples_us": [null,', 1), "found null"),
            (text.replace('"samples_us": [', '"samples_us": [1e300,', 1), "out of range"),
            (text.replace('"samples_us": [', '"samples_us": [NaN,', 1), "not finite"),
            (text.replace('"samples_us": [', '"samples_us": [-Infinity,', 1), "not finite"),
            (text.replace('"complete": true', '"complete": "yes"'), "complete: expected true"),
            (text.replace('"complete": true', '"complete": null'), "'complete' is null"),
            (text[: text.index("true") + 2], "truncated"),
            (text.replace('"results": [', '"results": [' + "0," * 10**6), "results[0]: expected"),
            ("[" * 10**6, "64 levels"),
            ("strategy,median\npinned,5\n", "not valid JSON"),
            (RECORDING.read_bytes().decode("latin-1").encode("utf-16"), "saved as text"),
        ]:
            self.write("a.json", content)
            self.assert_refused(["report", "a.json"], "'a.json'", phrase)

    def test_a_file_past_the_limit_is_refused_unread(self):
        with self.write("a.json", "{").open("ab") as file:
            file.truncate(2**30)
        self.assert_refused(["report", "a.json"], "'a.json'", "limit of 256.0 MiB")

    def test_a_reports_text_cannot_steer_the_terminal(self):
        report = json.loads(BENCH.read_text())
        report["machine"]["gpu"] = report["results"][0]["strategy"] = "\033]0;owned\007"
        text = self.run_program("report", "-", stdin=json.dumps(report).encode()).stdout
        self.assertNotIn("\033", text)
        self.assertIn("\\x1b]0;owned\\x07", text)
