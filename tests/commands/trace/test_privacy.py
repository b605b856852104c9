"""No secret reaches a file that may be posted, and redacted reports still compare."""

import gzip
import json
import sys

from support.harness import ROOT, use_fake_driver
from support.running import RunningTest

SAMPLED = ROOT / "tests/fake_cuda/slow-stage.jxr"
SAVED = ROOT / "tests/output/report/v1"
ARGUMENTS = ["--token=hunter1", "--password", "hunter2", "kim@hunter3", "[2001:db8::abc4]:554"]
SECRETS = "hunter|2001:db8"
SCRIPT = """import lifecycles as l, sys
g = l.Camera()
for _ in range(20):
    g.cuda.cuMemcpyDtoHAsync_v2(g.host, g.device, g.size, None); api_key = "hunter5"
    l.c.c_int.from_address(g.host.value + 8192).value  # ssh kim@hunter6
    g.cuda.cuStreamSynchronize(None); password = 'hunter7'
"""


def setUpModule():
    use_fake_driver()


class Posted(RunningTest):
    def everything_from(self, command, *options):
        """The text of every file and format that a run can give."""
        program = [sys.executable, self.write("app.py", SCRIPT)] + ARGUMENTS
        words = (command, "--json=a.json", "--record=a.jxr") + options + ("--", *program)
        texts = [self.run_program(*words, code=int(command == "check")).stdout]
        texts.append((self.folder / "a.json").read_text())
        recording = (self.folder / "a.jxr").read_bytes().split(b"\n\2", 1)[1]
        texts.append(gzip.decompress(recording).decode("latin-1"))
        for form in ["markdown", "html", "csv"] + ["perfetto"] * (command == "trace"):
            texts.append(self.run_program("report", "a.jxr", "--format", form).stdout)
        return "\n".join(texts)

    def test_secrets_go_and_the_rest_stays(self):
        for command, line in [
            ("trace", "cuStreamSynchronize(None); password = 'SECRET'"),
            ("check", "8192).value  # ssh ADDRESS"),
        ]:
            text = self.everything_from(command)
            self.assertNotRegex(text, SECRETS)
            for kept in ["--token=SECRET", line]:
                self.assertIn(kept, text)

    def test_private_leaves_out_arguments_and_source_and_still_compares(self):
        rule = self.write("known.txt", "other.py:3   x = g.cuda.read()")
        for command, options in [("trace", ()), ("check", ("--suppress", rule))]:
            self.everything_from(command, *options)
            (self.folder / "a.json").rename(self.folder / "open.json")
            text = self.everything_from(command, "--private", *options)
            self.assertNotRegex(text, SECRETS + r"|--token|g\.cuda|from_address")
            self.assertIn("app.py:", text)
        comparison = self.report_of("compare", "open.json", "a.json")
        self.assertNotRegex(json.dumps(comparison), r"g\.cuda|from_address")
        self.assertIn("unknown-arguments", [one["id"] for one in comparison["findings"]])


class Saved(RunningTest):
    def as_an_old_release_saved(self, kind, name, secret):
        report = json.loads((SAVED / (kind + ".json")).read_text())
        report["config"]["command"] += ["--token", secret]
        report["results"][0]["text"] += '; login(token="{}")'.format(secret)
        (loop,) = report["loops"] = self.report_of("report", SAMPLED)["loops"]
        loop["lines"][0]["inside"] = [dict(loop["lines"][0], text="key = '{}'".format(secret))]
        loop["ranges"] = [{"name": "send to kim@" + secret, "timer_us": 1, "gpu_us": 1}]
        return self.write(name, json.dumps(report))

    def test_an_old_report_is_redacted_as_it_is_shown(self):
        for kind in ["trace", "check"]:
            old = self.as_an_old_release_saved(kind, "old.json", "hunter1")
            self.assertNotRegex(self.run_program("report", old).stdout, SECRETS)
            self.assertNotRegex(self.run_program("report", old, "--json=-").stdout, SECRETS)
            private = json.loads(self.run_program("report", old, "--private", "--json=-").stdout)
            self.assertEqual({row["text"] for row in private["results"]}, {""})
            self.assertEqual(len(private["config"]["command"]), 1)
            self.assertNotRegex(json.dumps(private["loops"]), "key =|send to")

    def test_compare_redacts_both_sides_before_it_matches_them(self):
        self.as_an_old_release_saved("check", "old.json", "hunter1")
        self.as_an_old_release_saved("check", "new.json", "SECRET")
        comparison = self.report_of("compare", "old.json", "new.json")
        self.assertEqual((comparison["gate"], comparison["differences"]), ("pass", []))

    def test_hazards_with_no_text_are_matched_by_function(self):
        report = json.loads((SAVED / "check.json").read_text())
        for row in report["results"]:
            row.update(
                text="", other_text="", line=row["line"] + 9, other_line=row["other_line"] + 9
            )
        self.write("moved.json", json.dumps(report))
        self.run_program("compare", SAVED / "check.json", "moved.json")
        report["results"][0]["function"] = "elsewhere"
        self.write("moved.json", json.dumps(report))
        self.run_program("compare", SAVED / "check.json", "moved.json", code=1)

    def test_private_is_refused_where_it_would_do_nothing(self):
        self.assert_refused(["report", SAVED / "bench.json", "--private"], "trace or a check")
