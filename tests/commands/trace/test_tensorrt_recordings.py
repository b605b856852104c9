"""Real recordings of tests/programs/tensorrt on an H200, analysed again with no GPU."""

from pathlib import Path

from support.harness import ProgramTest
from support.planted import line_named

FOLDER = Path(__file__).resolve().with_name("tensorrt")


class Recordings(ProgramTest):
    def test_a_wait_names_the_engine_in_a_graph_and_through_the_proxy(self):
        for name, place, advice in [
            ("trace-cuda_python-graph", "line 58 of with_cuda_python.py", "cudart.cudaEventRecord"),
            ("trace-pycuda-pageable", "line 29 of with_pycuda.py", "pycuda.driver.Event"),
        ]:
            report = self.report_of("report", FOLDER / (name + ".jxr"))
            awaited = line_named(report, "copy")["waited_for"][0]["name"]
            self.assertEqual(awaited, "the TensorRT engine enqueued at " + place)
            (finding,) = [f for f in report["findings"] if f["id"] == "wait-billed-to-copy"]
            self.assertIn(advice, finding["advice"])

    def test_start_up_names_the_library_of_a_call_that_has_no_line(self):
        text = self.run_program("report", FOLDER / "trace-pycuda-pageable.jxr").stdout
        self.assertIn("A call inside libtensorrt_rtx blocked most then", " ".join(text.split()))

    def test_a_race_names_the_engine_on_either_side(self):
        rows = self.report_of("report", FOLDER / "check-torch-racy.jxr")["results"]
        self.assertEqual([row["certainty"] for row in rows], ["certain"] * 2)
        for row in rows:
            self.assertIn("the TensorRT engine", row["message"])
            self.assertIn("wait_stream()", row["advice"])
