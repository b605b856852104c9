"""A real recording with its measured costs, predicted again with no GPU."""

from pathlib import Path

from support.harness import ProgramTest, validate

# `beginner` of bench/predictions, on an NVIDIA H200, with each change made by hand.
MEASURED_FPS = {
    ("drop-sync", None): 254.3,
    ("faster-line", None): 254.5,
    ("faster-gpu", None): 246.4,
    ("overlap", None): 208.9,
    ("pin", "to_host"): 210.8,
    ("pin", "to_device"): 202.1,
    ("allocate-once", None): 199.6,
}


class Recorded(ProgramTest):
    def test_each_change_is_near_the_rate_that_it_really_gave(self):
        report = self.report_of("report", Path(__file__).resolve().with_name("beginner.jxr"))
        validate(report)
        predicted = {(one["id"], one["direction"]): one["fps"] for one in report["changes"]}
        self.assertCountEqual(predicted, MEASURED_FPS)
        for change, fps in MEASURED_FPS.items():
            self.assertAlmostEqual(predicted[change] / fps, 1, delta=0.1, msg=change)
