"""`report` writes a report's times for the services that chart them."""

import json
import statistics

from support.harness import ROOT, ProgramTest

SAVED = ROOT / "tests/output/report/v1"
BENCH = SAVED / "bench.json"
RECORDINGS = ROOT / "tests/commands/trace/v1"


class History(ProgramTest):
    def exported(self, path, name):
        return json.loads(self.run_program("report", path, "--format", name).stdout)

    def edited(self, edit):
        report = json.loads(BENCH.read_text())
        edit(report)
        return self.write("edited.json", json.dumps(report))

    def test_each_measured_row_is_the_median_of_its_runs_in_every_format(self):
        for path in [BENCH, SAVED / "sweep.json"]:
            rows = [row for row in json.loads(path.read_text())["results"] if row["status"] == "ok"]
            new, old = self.exported(path, "bencher"), self.exported(path, "bencher-v0")
            entries = self.exported(path, "github-benchmark")
            self.assertEqual([entry["name"] for entry in entries], [row["id"] for row in rows])
            self.assertEqual(new, {name: [{"measures": old[name]}] for name in old})
            for row, entry in zip(rows, entries):
                runs_us = [statistics.median(run["samples_us"]) for run in row["runs"]]
                self.assertAlmostEqual(entry["value"], statistics.median(runs_us), delta=0.001)
                self.assertEqual(entry["unit"], "us")
                latency = old[row["id"]]["latency"]
                self.assertAlmostEqual(latency["value"], 1000 * entry["value"], delta=1)
                self.assertAlmostEqual(latency["lower_value"], 1000 * min(runs_us), delta=1)
                self.assertAlmostEqual(latency["upper_value"], 1000 * max(runs_us), delta=1)

    def test_a_trace_gives_its_frame(self):
        path = RECORDINGS / "cpp-cpu-bound.jxr"
        times = {one["name"]: one["value"] for one in self.exported(path, "github-benchmark")}
        self.assertEqual(list(times), ["frame", "frame-p99", "blocked", "gpu-work"])
        report = self.report_of("report", path)
        self.assertAlmostEqual(times["frame"], 1e6 / report["loops"][0]["fps"], delta=1)
        self.assertAlmostEqual(times["blocked"], report["results"][0]["median_us"], delta=1)

    def test_a_name_cannot_leave_its_code_span_or_its_cell(self):
        path = self.edited(lambda report: report["results"][0].update(id="a` | @b\n"))
        self.assertNotRegex(self.exported(path, "github-benchmark")[0]["name"], "[`|\n]")

    def test_what_has_no_sound_times_is_refused(self):
        for words, phrase in [
            (["report", SAVED / "scenario.json"], "only bench, sweep and trace"),
            (["report", RECORDINGS / "cut-short.jxr"], "incomplete"),
            (["report", RECORDINGS / "cpp-late-error.jxr"], "mislead"),
            (["report", self.edited(lambda report: report.update(results=[]))], "no times"),
            (["report", BENCH, BENCH], "one file"),
            (["compare", BENCH, BENCH], "jetson-xfer report"),
        ]:
            with self.subTest(words):
                self.assert_refused(words + ["--format=bencher", "--output=a.json"], phrase)
                self.assertFalse((self.folder / "a.json").exists())
