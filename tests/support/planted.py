"""The programs with a planted cause, and what a trace of each must say.

The same checks run on a live trace, and on the recordings in tests/commands/trace/v1 with no GPU.
"""

import re

from support.harness import ROOT

# Each program's own cause, and the others that are true of it as well.
CAUSES = {
    "cpp": {
        "wait-billed-to-copy": [],
        "pageable-copy": [],
        "many-small-copies": [],
        "allocation-in-loop": [],
        "device-wide-sync": [],
        "spin-wait": [],
        "warm-up": [],
        "cpu-bound": [],
        "launch-bound": [],
        "gpu-saturated": [],
        "slower-after-idle": [],
        "late-error": ["program-failed"],
    },
    "torch": {
        "wait-billed-to-copy": ["spin-wait"],
        "many-small-copies": ["launch-bound"],
        "allocation-in-loop": [],
    },
    "cupy": {"pageable-copy": [], "cpu-bound": [], "launch-bound": []},
    "numba": {"wait-billed-to-copy": ["spin-wait"], "pageable-copy": []},
}
OF_THE_WHOLE_LOOP = ["warm-up", "launch-bound", "gpu-saturated", "slower-after-idle"]
OF_THE_MACHINE = ["clocks-moved", "temperature-moved", "throttled", "over-current"]
OF_THE_MACHINE += ["power-mode", "clocks-not-locked"]
LANGUAGE_OF_ADVICE = {
    "cpp": "cuda[A-Z]",
    "torch": r"torch\.|\.cpu\(\)",
    "cupy": r"cupyx?\.",
    "numba": "cuda",
}


def ids(report):
    """Of the findings about the program, which the machine's own conditions are not."""
    return [f["id"] for f in report["findings"] if f["id"] not in OF_THE_MACHINE]


def line_named(report, name):
    """The row whose source line has this name in its comment."""
    (row,) = [row for row in report["results"] if row["text"].endswith(" " + name)]
    return row


def line_of_loop(loop, name):
    """The line of the loop, or else of a helper, with this name in its comment, or None."""
    lines = loop["lines"] + [inner for line in loop["lines"] for inner in line["inside"]]
    return next((line for line in lines if line["text"].endswith(" " + name)), None)


def recorded_waits(row):
    """On a busy machine, a thread that loses its core can seem to wait for unseen work too."""
    return [item for item in row["waited_for"] if item["name"] != "work that we cannot see"]


def work_awaited(row):
    """The proxy names the line that launched a kernel, which here has the kernel's name on it."""

    def kernel_at(name):
        place = re.fullmatch(r"(.*\.cu):(\d+)", name)
        if not place:
            return name
        (source,) = (ROOT / "tests/programs").rglob(place.group(1))
        line = source.read_text().splitlines()[int(place.group(2)) - 1]
        return re.search(r"(\w+)(<.*>)?<<<|(cudaGraphLaunch)", line).group(1) or "a graph"

    return [kernel_at(item["name"]) for item in recorded_waits(row)]


def check_planted(test, language, cause, report):
    if cause in report["not_looked_for"]:
        return check_control(test, language, cause, report)
    test.assertEqual(set(ids(report)) - set(CAUSES[language][cause]), {cause})
    findings = [finding for finding in report["findings"] if finding["id"] == cause]
    if cause not in OF_THE_WHOLE_LOOP + ["late-error"]:
        # A recording with no samples knows only the call before the computing.
        computes = cause == "cpu-bound" and line_of_loop(report["loops"][0], "computes")
        row = computes or line_named(report, cause)
        test.assertIn((row["file"], row["line"]), [(f["file"], f["line"]) for f in findings])
    if cause not in ["warm-up", "cpu-bound", "gpu-saturated", "slower-after-idle", "late-error"]:
        if (language, cause) != ("cpp", "many-small-copies"):
            test.assertRegex(findings[0]["advice"], LANGUAGE_OF_ADVICE[language])
    if cause == "late-error":
        test.assertRegex(
            findings[0]["message"], r"at planted.cu:\d+ on thread 1.*then: scribbler \(.*thread 2\)"
        )
    if (language, cause) == ("cpp", "wait-billed-to-copy"):
        test.assertEqual(work_awaited(line_named(report, cause)), ["network"])


def check_control(test, language, cause, report):
    test.assertTrue(report["complete"])
    test.assertNotIn(cause, ids(report))
    test.assertEqual(set(ids(report)) - set(CAUSES[language][cause]), set())


def check_every_kind(test, report, missed_calls=1):
    for name, size, waited_for in [
        ("through-event", 0, "network"),
        ("polled", 0, "network"),
        ("polled-both", 0, "network"),
        ("per-thread", 0, "network"),
        ("upload", 2097152, "network"),
        ("two-d", 41600, "network"),
        ("array", 262144, "network"),
        ("host-function", 0, "cuLaunchHostFunc"),
    ]:
        with test.subTest(name):
            row = line_named(report, name)
            test.assertEqual(row["bytes"], size * row["calls"])
            test.assertEqual(work_awaited(row)[0], waited_for)
            test.assertAlmostEqual(
                row["calls"], report["runs"][0]["loop"]["frames"], delta=missed_calls
            )
    test.assertEqual(line_named(report, "upload")["direction"], "to_device")
