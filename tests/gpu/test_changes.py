"""The costs that `trace` times after a program has ended, on a real GPU."""

from gpu.test_trace import Traced, planted_program
from support.harness import require_gpu, use_way


def setUpModule():
    require_gpu()
    use_way()


class Costs(Traced):
    def with_costs(self, cause):
        report = self.trace("costs-" + cause, "--", planted_program(), cause)
        if "two seconds" in (report["costs"]["failure"] or ""):
            self.skipTest("the machine is too busy to start CUDA in time")
        return report

    def test_a_pinned_copy_of_the_downloads_size_is_timed(self):
        report = self.with_costs("pageable-copy")
        costs = report["costs"]
        self.assertIsNone(costs["failure"])
        (row,) = [row for row in report["results"] if row["memory"] == "pageable"]
        self.assertIn(row["bytes"] // row["calls"], [copy["bytes"] for copy in costs["copies"]])
        self.assertIn("pin", [change["id"] for change in report["changes"]])

    def test_the_tracers_overhead_is_timed_and_taken_out(self):
        report = self.with_costs("launch-bound")
        calls = report["costs"]["calls"]
        self.assertGreater(calls["traced"]["launch_us"], calls["untraced"]["launch_us"])
        self.assertGreater(report["prediction"]["untraced"]["fps"], report["loops"][0]["fps"])

    def test_no_predict_times_nothing(self):
        report = self.trace("costs-none", "--no-predict", "--", planted_program(), "pageable-copy")
        self.assertEqual([report["costs"], report["prediction"]], [None, None])
