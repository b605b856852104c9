"""`doctor`, and the sampling of clocks, on a real GPU."""

from support.boards import BOARDS
from support.harness import require_gpu
from support.machines import MachineTest

SMALL_BENCH = ("bench", "--size=256x128", "--inference=2ms", "--runs=1", "--seconds=1")


def setUpModule():
    require_gpu()


class Doctor(MachineTest):
    def test_it_proves_trace_and_check_and_agrees_with_bench(self):
        report = self.report_of("doctor")
        rows = {row["id"]: row for row in report["results"]}
        for name in ["gpu", "trace", "check", "trace/proxy", "check/proxy"]:
            self.assertEqual(rows[name]["status"], "yes", rows[name])
        for row in [rows["trace/cupti"], rows["check/cupti"]]:
            self.assertTrue(row["status"] == "yes" or "--inject proxy" in row["reason"], row)
        bench = self.report_of(*SMALL_BENCH)
        for row in bench["results"]:
            supported = rows["strategy/" + row["strategy"]]["status"] == "yes"
            self.assertEqual(row["status"] == "ok", supported, row["id"])
        conditions = bench["machine"].pop("conditions")
        self.assertEqual(dict(bench["machine"], conditions=None), report["machine"])
        self.assertGreater(conditions["samples"], 0)
        if report["state"]["clocks"]["gpu"]["max_mhz"]:
            self.assertGreater(conditions["gpu"]["median_mhz"], 0)

    def test_a_way_in_that_cannot_work_is_not_passed(self):
        rows = self.report_of("doctor", env={"JETSON_XFER_CUPTI": "/no/libcupti.so"})["results"]
        failed = [r["id"] for r in rows if r["status"] != "yes" and "strategy" not in r["id"]]
        self.assertEqual(failed, ["trace/cupti", "check/cupti"])

    def test_a_copy_describes_the_board_and_doctor_leaves_the_gpu_out(self):
        root = self.lay(BOARDS["orin-nano-super"])
        self.assertIsNone(self.report_of("doctor", "--root", root)["machine"]["gpu"])
        machine = self.report_of(*SMALL_BENCH, "--strategy=pinned", "--root", root)["machine"]
        self.assertEqual((machine["jetpack"], machine["from_copy"]), ("6.2", True))
        self.assertIsNotNone(machine["gpu"])
