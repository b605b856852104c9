"""`scenario run` on a real GPU."""

from support.harness import ROOT, ProgramTest, require_gpu

TO_DEFAULT_STREAM = """{
  "streams": ["own"],
  "buffers": {"data": {"memory": "mapped", "size": 4096}},
  "variants": {
    "waits": {"expect": [], "steps": [
      {"launch": "k", "stream": "own", "writes": "data", "takes": "20ms"},
      {"sync": "default"}, {"read": "data"}]},
    "does-not": {"expect": "host-read-in-flight", "steps": [
      {"launch": "k", "writes": "data", "takes": "100ms"}, {"sync": "own"}, {"read": "data"}]}
  }
}"""


def setUpModule():
    require_gpu()


class Run(ProgramTest):
    def test_every_variant_ends_as_its_role_says(self):
        report = self.report_of("scenario", "run", "--all", "--save-frames=new/frames")
        rows = {row["id"]: row for row in report["results"]}
        for row in rows.values():
            with self.subTest(row["id"]):
                if row["role"] in ("fix", "control"):
                    self.assertEqual(row["outcome"], "clean")
                elif not row["predicted"]:
                    self.assertEqual(row["outcome"], "not-on-this-device")
                elif not row["lucky"]:
                    self.assertEqual(row["outcome"], "reproduced")
        echo = rows["camera-thread-fault/planted-fault"]["evidence"][0]
        self.assertRegex(echo, "on thread camera.*cudaError(IllegalAddress|LaunchFailure)")
        pictures = self.folder / "new/frames/stale-mapped-read-no-sync"
        torn, right = (
            pictures.with_name(pictures.name + end) for end in ("-torn.png", "-right.png")
        )
        self.assertNotEqual(torn.read_bytes(), right.read_bytes())

    def test_every_step_and_kind_of_memory_gives_the_right_data(self):
        script = ROOT / "tests/commands/scenario/v1/every-step.json"
        row = self.report_of("scenario", "run", script, "--repeat=2")["results"][0]
        self.assertEqual((row["outcome"], row["repeats"], len(row["timers"])), ("clean", 2, 2))

    def test_the_default_stream_waits_as_the_rules_say(self):
        report = self.report_of("scenario", "run", self.write("a.json", TO_DEFAULT_STREAM))
        self.assertEqual([row["outcome"] for row in report["results"]], ["clean", "reproduced"])
