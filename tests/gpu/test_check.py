"""`check` on a real GPU. With JX_KEEP naming a folder, reports and recordings are left there."""

import importlib.util
import json
import os
import re
import tempfile
from pathlib import Path

from support import corpus
from support.harness import (
    INJECTIONS,
    PROGRAM,
    WAY,
    ProgramTest,
    assert_way,
    execute,
    only_with_proxy,
    require_gpu,
    use_way,
    users_program,
    validate,
)

DEVICE = {}

SCENARIOS = [
    ("stale-mapped-read", "no-sync", "host-read-in-flight"),
    ("stale-mapped-read", "sleep", "host-read-in-flight"),
    ("host-write-in-flight", "pinned", "host-write-in-flight"),
    ("managed-touched-while-busy", "overlap", "managed-touched-while-busy"),
    ("managed-touched-while-busy", "sleep", "managed-touched-while-busy"),
    ("attach-host-reuse", "reuse", "host-attached-used-by-gpu"),
    ("camera-thread-fault", "two-contexts", "wrong-context"),
    ("camera-thread-fault", "planted-fault", "late-error"),
]


def setUpModule():
    require_gpu()
    use_way()
    describe_device()


def describe_device():
    DEVICE.update(
        json.loads(execute([PROGRAM, "check", "--json=-", "--", "true"]).stdout)["machine"][
            "attributes"
        ]
    )


def can_run(name):
    """Older boards lack some calls, and their machine code is not read."""
    capability = DEVICE["compute_capability"]
    if "JX_FAKE" in os.environ:  # It runs anything, and its programs have the build's machine code.
        rules = Path(PROGRAM).with_name("compile_commands.json")
        built = re.findall(r"\bsm_(\d+).*/streams\.cu", rules.read_text()) if rules.exists() else []
        capability = max(map(int, built), default=0)
    if name in ("two-writers", "one-number", "structure", "overlap"):
        return capability >= 70
    return {"registered": DEVICE["host_register_supported"], "pool-free": capability >= 80}.get(
        name, True
    )


def certain_in(report):
    return [row["finding"] for row in report["results"] if row["certainty"] == "certain"]


class Checked(ProgramTest):
    def check(self, name, *words, **options):
        """The report, which its recording gives too, with the exit code and the printed text."""
        folder = os.environ.get("JX_KEEP") or tempfile.mkdtemp(dir=str(self.folder))
        saved = Path(folder) / "check-{}.json".format(name.replace(" ", "-"))
        recording = saved.with_suffix(".jxr")
        if WAY == "cupti" and "--for" in words:  # which would choose the proxy
            words = ("--inject=driver",) + words
        command = (PROGRAM, "check", "--json", saved, "--record", recording) + words
        done = execute(command, cwd=str(self.folder), **options)
        self.assertTrue(saved.exists(), done.stdout + done.stderr)
        report = json.loads(saved.read_text())
        validate(report)
        assert_way(self, report)
        again = self.run_program("report", recording, "--json=-").stdout
        self.assertEqual(json.loads(again), report)
        return dict(report, code=done.returncode, text=done.stdout + done.stderr)


class Corpus(Checked):
    def check_batches(self, batches, *options):
        language = batches[0].language
        if language != "cpp" and not importlib.util.find_spec(language):
            self.skipTest(language + " is not installed")
        batches = [b._replace(names=[n for n in b.names if can_run(n)]) for b in batches]

        def run(batch):
            name = "-".join((language, batch.kind, batch.names[0]) + options)
            command = batch.command(users_program(""))
            return self.check(name, *options, *batch.options, "--", *command, env=batch.variables)

        for batch, report in zip(batches, corpus.side_by_side(run, batches)):
            with self.subTest(batch):
                crashes = batch.kind == "racy" and batch.names[-1] in ("managed", "busy")
                if crashes and not DEVICE["concurrent_managed_access"]:
                    self.assertIn("managed-touched-while-busy", certain_in(report))
                else:
                    self.check_batch(batch, report)

    def check_batch(self, batch, report):
        text = report["text"]
        self.assertIn("ran to its end", text)
        self.assertNotIn("unread-kernels", [gap["id"] for gap in report["not_checked"]], text)
        code = {"racy": 1, "possible": 4}.get(batch.kind, 0)
        self.assertEqual((report["code"], report["complete"]), (code, True), text)
        found = [
            (row["finding"], corpus.mark_of(row["text"]), corpus.mark_of(row["other_text"]))
            for row in report["results"]
            if row["certainty"] == "certain"
        ]
        planted = [(batch.finding_in(n), n, n + " by") for n in batch.names]
        self.assertCountEqual(found, planted if batch.kind == "racy" else [], text)
        wait = {"cpp": "cudaStreamWaitEvent", "torch": "wait_stream", "cupy": "wait_event"}
        for row in report["results"] if batch.between_streams else []:
            self.assertIn(wait[batch.language], row["advice"])

    def test_cpp(self):
        self.check_batches([batch for batch in corpus.BATCHES if batch.language == "cpp"])

    def test_cpp_as_on_a_nano(self):
        batches = [
            b for b in corpus.RACY + corpus.CORRECT if b.language == "cpp" and len(b.names) > 5
        ]
        self.check_batches(batches, "--no-size-queries")

    def test_pytorch(self):
        self.check_batches([batch for batch in corpus.BATCHES if batch.language == "torch"])

    def test_cupy(self):
        self.check_batches([batch for batch in corpus.BATCHES if batch.language == "cupy"])

    def test_numba(self):
        self.check_batches([batch for batch in corpus.BATCHES if batch.language == "numba"])


class Scenarios(Checked):
    def check_variant(self, scenario, variant, *options):
        name = "-".join((scenario, variant) + options)
        command = [PROGRAM, "scenario", "run", scenario, "--variant", variant]
        return self.check(name, "--for", "orin", *options, "--", *command)

    def test_races_are_caught(self):
        reports = corpus.side_by_side(lambda row: self.check_variant(*row[:2]), SCENARIOS)
        for (scenario, variant, finding), report in zip(SCENARIOS, reports):
            with self.subTest(scenario + " " + variant):
                self.assertEqual(set(certain_in(report)), {finding}, report["text"])

    def test_fixes_are_clean(self):
        racy = [row[0] for row in SCENARIOS[:-2]] + ["egl-array-frame"]
        rows = self.report_of("scenario", "explain", "--all", "--for", "orin")["results"]
        fixes = [row for row in rows if row["scenario"] in racy and not row["predicted"]]
        script = "".join(
            '"$0" scenario run {scenario} --variant {variant} || exit;'.format(**row)
            for row in fixes
        )
        report = self.check("fixes", "--for", "orin", "--", "sh", "-c", script, PROGRAM)
        self.assertEqual((report["code"], report["watched"]["processes"]), (0, 16), report["text"])

    def test_the_threads_bugs_with_no_size_queries(self):
        report = self.check_variant("stale-mapped-read", "no-sync", "--no-size-queries")
        self.assertEqual(certain_in(report), ["host-read-in-flight"], report["text"])
        report = self.check_variant("egl-array-frame", "pitch-pointer", "--no-size-queries")
        self.assertEqual(
            certain_in(report), ["array-handle-as-pointer", "late-error"], report["text"]
        )


class Options(Checked):
    def test_a_line_is_reported_once_with_its_count_and_can_be_suppressed(self):
        report = self.check("download", "--", users_program("racy"), "download")
        self.assertEqual([row["count"] for row in report["results"]], [6])
        self.assert_fits_a_screen(report["text"], 20)
        (line,) = re.findall("^host-read-in-flight .*", report["text"], re.M)
        self.write("known.txt", "other.py:1\n" + line)
        report = self.check(
            "suppressed", "--suppress", "known.txt", "--", users_program("racy"), "download"
        )
        self.assertEqual((report["code"], report["results"]), (0, []))
        self.assertEqual([rule["rows"] for rule in report["suppressed"]], [0, 1])

    def test_serialize_names_the_kernel_that_faults(self):
        report = self.check(
            "serialize", "--serialize", "--", users_program("planted"), "late-error"
        )
        self.assertEqual((report["code"], certain_in(report)), (1, ["late-error"]))
        self.assertIn("launches scribbler", report["results"][0]["message"])

    def test_a_boards_rules_apply_only_when_asked_for(self):
        if not DEVICE["concurrent_managed_access"]:
            self.skipTest("they are this device's own")
        self.assertEqual(
            self.check("desktop", "--", users_program("racy"), "attached", "busy")["code"], 0
        )
        codes = {"nano": 1, "tx2": 1, "xavier": 1, "thor": 0, "discrete": 0}
        for board, code in codes.items():
            report = self.check(board, "--for", board, "--", users_program("racy"), "busy")
            self.assertEqual(report["code"], code, report["text"])

    @only_with_proxy
    def test_portable_code_is_told_the_boards_access_and_is_clean(self):
        report = self.check("portable", "--for", "orin", "--", users_program("correct"), "portable")
        self.assertEqual((report["code"], report["results"]), (0, []), report["text"])
        self.assertIn("concurrent access: 0", report["text"])
        told = False if DEVICE["concurrent_managed_access"] else None
        self.assertIs(report["told_concurrent_managed_access"], told)

    def test_the_later_slices_of_a_copy_with_gaps_are_listed_as_not_checked(self):
        report = self.check("gaps", "--", users_program("correct"), "volume-gaps")
        self.assertIn(("unread-work", 1), [(g["id"], g["count"]) for g in report["not_checked"]])

    def test_each_way_in_keeps_the_users_preload(self):
        script = 'echo "[$LD_PRELOAD]"; exec "$0" udp'
        for way in INJECTIONS:
            words = ["--inject", way, "--", "sh", "-c", script, users_program("racy")]
            report = self.check(way, *words, env={"LD_PRELOAD": "libm.so.6"})
            self.assertIn("[libm.so.6:", report["text"])
            self.assertEqual(certain_in(report), ["host-read-in-flight"], report["text"])

    def test_nothing_checked_is_never_clean(self):
        self.assertEqual(self.check("true", "--", "true")["code"], 4)
        self.assertEqual(self.check("false", "--", "false")["code"], 5)
        report = self.check("no-shim", "--", "env", "LD_PRELOAD=", users_program("racy"), "udp")
        self.assertEqual((report["code"], report["complete"]), (4, False))
        self.assertIn("ran to its end", report["text"])

    def test_seconds_ends_a_complete_run(self):
        report = self.check("seconds", "--seconds", "4", "--", users_program("planted"), "endless")
        self.assertEqual((report["code"], report["complete"]), (0, True), report["text"])
