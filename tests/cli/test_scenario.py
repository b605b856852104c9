"""`scenario` as far as it needs no GPU."""

import re

from support.harness import NO_GPU, ROOT, ProgramTest

SCRIPTS = sorted((ROOT / "scripts/scenarios").glob("*.json"))
STALE = (ROOT / "scripts/scenarios/stale-mapped-read.json").read_text()
BOARDS = ["nano", "tx2", "xavier", "orin", "thor", "discrete"]


def predictions(report):
    return {row["id"]: row["predicted"] for row in report["results"]}


class BuiltIn(ProgramTest):
    def test_every_file_is_listed_shown_and_answered_in_the_manual(self):
        listed = self.run_program("scenario", "list").stdout
        manual = (ROOT / "docs/scenarios.md").read_text()
        self.assertEqual(
            len(self.report_of("scenario", "list")["config"]["scenarios"]), len(SCRIPTS)
        )
        for script in SCRIPTS:
            self.assertIn(script.stem, listed)
            self.assertIn("### " + script.stem, manual)
            shown = self.run_program(
                "scenario", "show", script.stem.upper(), "--json=a.json"
            ).stdout
            self.assertRegex(shown, r"(?s)Symptom .*(Cause|Hypothesis) .*Fix .*<<<")
            self.assertEqual(self.run_program("report", "a.json").stdout, shown)

    def test_every_board_gives_what_each_variant_expects(self):
        for board in BOARDS:
            report = self.report_of("scenario", "explain", "--all", "--for", board)
            self.assertEqual({finding["basis"] for finding in report["findings"]}, {"rule"})
            for row in report["results"]:
                with self.subTest(board=board, variant=row["id"]):
                    self.assertEqual((row["predicted"], row["outcome"]), (row["expected"], None))
                    flagged = row["predicted"] or row["predicted_on_jetson"]
                    self.assertEqual(bool(flagged), row["role"] in ("broken", "near-fix"))
            managed = predictions(report)["attach-host-reuse/reuse"]
            self.assertEqual(managed == [], board in ("thor", "discrete"))

    def test_explain_names_both_steps_and_the_fix(self):
        text = self.run_program(
            "scenario", "explain", "stale-mapped-read", "--variant=sleep"
        ).stdout
        self.assert_fits_a_screen(text)
        text = " ".join(text.split())
        self.assertIn("Predicted by rule for orin; nothing was run.", text)
        self.assertIn("Step 5 (read frames[i]) reads frames while step 2 (launch convert)", text)
        self.assertIn("Call cudaStreamSynchronize(main) before step 5.", text)

    def test_a_jetson_is_explained_as_itself(self):
        self.write("proc/device-tree/compatible", "nvidia,jetson-nano\0nvidia,tegra210\0")
        env = {"JETSON_XFER_ROOT": str(self.folder)}
        self.assertEqual(
            self.report_of("scenario", "explain", "--all", env=env)["config"]["for"], "nano"
        )

    def test_run_needs_a_gpu(self):
        self.assertEqual(
            self.run_program("scenario", "run", "--all", code=3, env=NO_GPU).stdout, ""
        )


class OwnScript(ProgramTest):
    def test_as_people_save_it(self):
        expected = predictions(self.report_of("scenario", "explain", "stale-mapped-read"))
        windows = "/* mine */\r\n" + STALE.replace("\n", "\r\n")
        for encoding in ["utf-8-sig", "utf-16"]:
            path = self.write("stale-mapped-read.json", windows.encode(encoding))
            self.assertEqual(predictions(self.report_of("scenario", "explain", path)), expected)

    def test_a_fix_that_is_broken_exits_1(self):
        self.write(
            "mine.json", STALE.replace('{"sync": "converted"', '{"query": "main", "once": true')
        )
        text = self.run_program("scenario", "explain", "mine.json", code=1).stdout
        self.assertIn("The script expects nothing, and the rules predict host-read-in-flight", text)

    def test_the_manuals_example_and_the_first_releases_script(self):
        example = re.search(r"```json\n(.*?)```", (ROOT / "docs/scripts.md").read_text(), re.S)
        self.run_program("scenario", "explain", "-", stdin=example.group(1).encode())
        self.run_program("scenario", "explain", ROOT / "tests/commands/scenario/v1/every-step.json")

    def test_bad_input_names_the_file_the_step_and_the_cause(self):
        self.write("mine.json", STALE.replace('{"read": "frames[i]"}', '{"read": "frame[i]"}'))
        for action in ["show", "explain", "run"]:
            self.assert_refused(
                ["scenario", action, "mine.json"],
                "'mine.json'",
                "steps[0].steps[7]",
                "mean 'frames'",
            )
        self.assert_refused(["scenario", "show", "stale-maped-read"], "mean 'stale-mapped-read'")
        self.assert_refused(["scenario", "explain", "--all", "--for=orrin"], "--for", "mean 'orin'")
        self.assert_refused(["scenario", "show", ROOT / "results/bench.json"], "is a report")
        self.assert_refused(["scenario", "run"], "--all")
        self.assert_refused(["scenario", "show", "mine.json", "--json=mine.json"], "--json")
        self.assert_refused(
            ["scenario", "run", "--all", "--save-frames=mine.json/a"], "--save-frames"
        )
