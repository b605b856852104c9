"""People copy our strategies, so `check --for orin` must find nothing in any that an Orin gets."""

import json

from support.harness import PROGRAM, ProgramTest, require_gpu

QUICK = ("--runs=1", "--seconds=10ms", "--json=inner.json")
BENCH = ("bench", "--size=320x240", "--inference=0") + QUICK
EVERY_PAYLOAD = ("--payload=all", "--postprocess=fused,separate")
OVERLAPPING = "pageable,pinned,mapped,managed-attach,registered"
ON_ORIN = OVERLAPPING + ",managed"


def setUpModule():
    require_gpu()


class CheckedForOrin(ProgramTest):
    def checked(self, *words, code=0, way="auto"):
        options = ("--for=orin", "--inject", way, "--json=a.json")
        self.run_program("check", *options, "--", PROGRAM, *words, code=code)
        return [json.loads((self.folder / name).read_text()) for name in ("a.json", "inner.json")]

    def assert_clean(self, *words):
        check, inner = self.checked(*words)
        self.assertEqual(check["results"], [])
        measured = [row for row in inner["results"] if row["status"] == "ok"]
        self.assertGreater(len(measured), len(inner["results"]) / 2)
        self.assertGreater(check["watched"]["buffers"], 3)
        self.assertGreater(check["watched"]["transfers"], len(measured))

    def test_one_frame_at_a_time(self):
        self.assert_clean(*BENCH, *EVERY_PAYLOAD, "--strategy", ON_ORIN)

    def test_graphs(self):
        self.assert_clean(*BENCH, *EVERY_PAYLOAD, "--strategy", ON_ORIN, "--graph")

    def test_frames_in_flight(self):
        self.assert_clean(*BENCH, *EVERY_PAYLOAD, "--strategy", OVERLAPPING, "--in-flight=3")

    def test_graphs_in_flight(self):
        words = ("--strategy", OVERLAPPING, "--in-flight=2", "--graph", "--wait=block")
        self.assert_clean(*BENCH, *EVERY_PAYLOAD, *words)

    def test_sweep(self):
        self.assert_clean("sweep", *QUICK, "--sizes=4,64KiB", "--strategy", ON_ORIN)

    def test_the_row_that_an_orin_is_spared_would_be_caught(self):
        words = BENCH + ("--strategy=managed", "--in-flight=2")
        _, inner = self.checked(*words, code=5)
        self.assertIn("would crash", inner["results"][0]["reason"])
        if not self.report_of(*BENCH[:-1])["machine"]["attributes"]["concurrent_managed_access"]:
            return
        # Through CUPTI, bench is not told that it is on an Orin.
        check, _ = self.checked(*words, code=1, way="driver")
        self.assertIn("managed", check["results"][0]["finding"])
