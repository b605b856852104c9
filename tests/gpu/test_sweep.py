"""`sweep` on a real GPU. Nothing here depends on how fast that GPU is."""

import json

from support.harness import ProgramTest, require_gpu, validate

QUICK = ("sweep", "--runs=2", "--seconds=0.1")


def setUpModule():
    require_gpu()


class Sweep(ProgramTest):
    def test_every_strategy_moves_odd_sizes_both_ways(self):
        text = self.run_program(*QUICK, "--sizes=4,7,4099,1MB", "--json=a.json").stdout
        self.assert_fits_a_screen(text)
        self.assertTrue(text.startswith("Fastest to the host: "), text)
        self.assertEqual(self.run_program("report", "a.json").stdout, text)
        report = json.loads((self.folder / "a.json").read_text())
        validate(report)
        self.assertEqual(len({row["id"] for row in report["results"]}), 8 * 4 * 4)
        for row in report["results"]:
            if row["status"] == "unsupported":
                self.assertIn(" is 0", row["reason"])
            else:
                self.assertEqual((row["status"], len(row["runs"])), ("ok", 2), row["reason"])

        again = self.report_of("sweep", "--like=a.json", "--runs=1", "--direction=TO-HOST")
        self.assertEqual(again["config"], dict(report["config"], runs=1, directions=["to_host"]))

    def test_managed_memory_stays_under_its_limit(self):
        report = self.report_of(*QUICK, "--sizes=65MiB", "--strategy=managed", code=4)
        self.assertEqual({row["status"] for row in report["results"]}, {"unsupported"})
