"""`report` on the real reports in results/."""

import json

from support.harness import ROOT, ProgramTest, validate

BENCH = ROOT / "results/bench.json"


class Report(ProgramTest):
    def test_every_saved_result_is_valid_and_prints(self):
        paths = list(ROOT.glob("results/*.json")) + list(ROOT.glob("tests/report/v*/*.json"))
        self.assertGreater(len(paths), 1)
        for path in paths:
            with self.subTest(path.name):
                report = json.loads(path.read_text())
                validate(report)
                text = self.run_program("report", path).stdout
                self.assert_fits_a_screen(text)
                self.assertIn(report["machine"]["gpu"], " ".join(text.split()))
                self.assertEqual(self.report_of("report", path), report)

    def test_the_readme_shows_the_real_output(self):
        readme = (ROOT / "README.md").read_text()
        self.assertIn(self.run_program("report", BENCH).stdout, readme)
        trace = self.run_program("report", ROOT / "results/trace-pytorch.json").stdout
        self.assertIn(trace.split("\n\n")[0], readme)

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
        ]:
            self.write("a.json", content)
            self.assert_refused(["report", "a.json"], "'a.json'", phrase)

    def test_a_reports_text_cannot_steer_the_terminal(self):
        report = json.loads(BENCH.read_text())
        report["machine"]["gpu"] = report["results"][0]["strategy"] = "\033]0;owned\007"
        text = self.run_program("report", "-", stdin=json.dumps(report).encode()).stdout
        self.assertNotIn("\033", text)
        self.assertIn("\\x1b]0;owned\\x07", text)
