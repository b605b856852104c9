"""`compare --live` on a GPU. bench/live_trial.py shows how small a change it can tell."""

from support.harness import PROGRAM, ProgramTest, require_gpu, users_program


def setUpModule():
    require_gpu()


class Live(ProgramTest):
    def test_a_kernel_that_takes_twice_as_long_fails(self):
        loop = "{} in-flight gpu=".format(users_program("clip"))
        report = self.report_of("compare", "--live", loop + "1000", loop + "2000", code=1)
        frame, line = report["results"][:2]
        self.assertEqual(frame["verdict"], "slower")
        self.assertIn("its GPU work", line["note"])

    def test_two_benchmarks_of_other_sizes_are_compared(self):
        bench = PROGRAM + " bench --strategy=pinned --json=unused.json --size="
        report = self.report_of("compare", "--live", bench + "2048x1024", bench + "256x128")
        rows = [(row["id"], row["verdict"]) for row in report["results"]]
        self.assertEqual(rows, [("pinned/mask", "faster")])
        self.assertFalse((self.folder / "unused.json").exists())
