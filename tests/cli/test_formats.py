"""`report --format`: each format is read back by a parser that is not ours."""

import csv
import io
import json
import shutil
import subprocess
import unittest
import xml.etree.ElementTree as ElementTree

from support.harness import ROOT, ProgramTest
from support.pages import HOSTILE, Html, poisoned

SAVED = ROOT / "tests/output/report/v1"
BENCH = SAVED / "bench.json"
RECORDINGS = ROOT / "tests/commands/trace/v1"


def squeezed(text):
    return "".join(text.split())


class Formats(ProgramTest):
    def shown(self, form, *paths, **options):
        return self.run_program("report", "--format", form, *paths, **options).stdout

    def rows_of(self, *paths):
        return list(csv.DictReader(io.StringIO(self.shown("csv", *paths), newline="")))

    def from_markdown(self, markdown):
        if not shutil.which("cmark-gfm"):
            raise unittest.SkipTest("cmark-gfm is not installed")
        extensions = ["-e", "table", "-e", "autolink", "-e", "strikethrough", "--unsafe"]
        html = subprocess.check_output(["cmark-gfm"] + extensions, input=markdown.encode())
        return Html(html.decode())

    def hostile_files(self):
        for path in sorted(SAVED.glob("*.json")):
            yield self.write(path.name, json.dumps(poisoned(json.loads(path.read_text()))))

    def test_html_says_all_that_the_text_says(self):
        for path in sorted(SAVED.glob("*.json")):
            with self.subTest(path.name):
                page = Html(self.shown("html", path))
                self.assertEqual(squeezed(page.prose), squeezed(self.shown("text", path)))

    def test_markdown_renders_to_the_text_even_with_hostile_names(self):
        for path in sorted(SAVED.glob("*.json")) + list(self.hostile_files()):
            with self.subTest(str(path)):
                page = self.from_markdown(self.shown("markdown", path))
                self.assertEqual(squeezed(page.prose), squeezed(self.shown("text", path)))
                tags = "p strong code pre ul li table thead tbody tr th td"
                self.assertLessEqual(page.tags, set(tags.split()))

    def test_hostile_names_stay_text_in_html_csv_and_on_a_terminal(self):
        for path in self.hostile_files():
            with self.subTest(path.name):
                page = Html(self.shown("html", path, path))
                self.assertFalse(page.tags & {"script", "img", "a"})
                self.assertFalse([name for name in page.attributes if name.startswith("on")])
                self.assertIn(HOSTILE[:20], page.prose)
                self.assertNotIn("\033", self.shown("text", path, path))
                for delimiter in ",;":
                    lines = io.StringIO(self.shown("csv", path), newline="")
                    for cell in sum(csv.reader(lines, delimiter=delimiter), []):
                        self.assertNotRegex(cell, r"^\s*([=+@]|-\D)|\033")

    def test_hostile_names_stay_text_in_junit_and_perfetto(self):
        path = self.write("a.json", json.dumps(poisoned(json.loads(BENCH.read_text()))))
        xml = self.run_program("compare", path, path, "--format=junit").stdout
        names = [case.get("name") for case in ElementTree.fromstring(xml).iter("testcase")]
        self.assertTrue(names[1].startswith(HOSTILE[:20]))
        self.assertIn(
            HOSTILE[:20], json.loads(self.shown("perfetto", path))["traceEvents"][0]["args"]["name"]
        )

    def test_files_as_people_save_them_give_the_same_in_every_format(self):
        text = BENCH.read_text()
        report = json.loads(text, parse_int=float)
        report["results"][0]["note"] = "a key of a later release"
        rewritten = json.dumps(report, sort_keys=True, indent=1).replace("\n", "\r\n")
        for form in ["markdown", "html", "csv", "perfetto"]:
            expected = self.shown(form, "-", stdin=text.encode())
            self.assertEqual(self.shown(form, "-", stdin=rewritten.encode("utf-16")), expected)

    def test_csv_has_a_line_for_each_row_under_the_keys_of_the_json(self):
        rows = self.rows_of(BENCH, SAVED / "trace.json")
        self.assertEqual([row["report"] for row in rows], ["bench"] * 8 + ["trace"] * 4)
        self.assertEqual(
            (rows[0]["id"], rows[0]["consumed_us.median"]), ("pageable/mask", "518.48")
        )
        self.assertEqual((rows[7]["status"], rows[7]["consumed_us.median"]), ("unsupported", ""))
        self.assertEqual(rows[8]["api"], "cuMemcpyDtoHAsync,cuStreamSynchronize")

    def test_a_fleet_stands_side_by_side_however_many_it_has(self):
        report = json.loads(BENCH.read_text())
        paths = []
        for number in range(9):
            report["machine"]["power_mode"] = {"id": number, "name": "{}W".format(7 + number)}
            report["results"][1]["consumed_us"]["median"] = 300 + number
            report["config"]["fps"] = 30 if number == 8 else None
            paths.append(self.write("orin{}/bench.json".format(number), json.dumps(report)))
        text = self.shown("text", *paths)
        self.assert_fits_a_screen(text)
        self.assertRegex(text, r"Row +orin0/bench +orin1/bench")
        self.assertRegex(text, r"(?s)pinned/mask +300 us +301 us.*pinned/mask[ \w]* 308 us")
        self.assertRegex(" ".join(text.split()), "15W. Another workload than orin0/bench: fps 30")
        self.assertIn("| 300 us | 301 us |", self.shown("markdown", *paths))

    def links_of(self, path):
        """Each arrow's two slices, having checked that no slices of one track overlap."""
        events = json.loads(self.shown("perfetto", path))["traceEvents"]
        tracks = {}
        for event in events:
            if event["ph"] == "X":
                track = tracks.setdefault(event["tid"], [])
                if track:
                    self.assertGreaterEqual(event["ts"] + 1e-4, track[-1]["ts"] + track[-1]["dur"])
                track.append(event)
        ends = {}
        for event in events:
            if event["ph"] in "sf":
                at = event["ts"] + 1e-4
                (held,) = [x for x in tracks[event["tid"]] if 0 <= at - x["ts"] < x["dur"]]
                ends.setdefault(event["id"], []).append((event["ts"], held))
        for start, finish in ends.values():
            self.assertLessEqual(start[0], finish[0])
        return [(start[1], finish[1]) for start, finish in ends.values()], sum(tracks.values(), [])

    def test_perfetto_links_each_call_that_waits_to_the_kernel_that_ends_its_wait(self):
        self.run_program("report", RECORDINGS / "torch-wait-billed-to-copy.jxr", "--json=a.json")
        names = ["cpp-device-wide-sync.jxr", "pipelined.jxr", "torch-wait-billed-to-copy.jxr"]
        for path in [RECORDINGS / name for name in names] + [BENCH, self.folder / "a.json"]:
            with self.subTest(path.name):
                links, slices = self.links_of(path)
                waiting = [x for x in slices if x["cat"] == "call" and x["args"]["wait_us"] > 1]
                kernels = {id(call): work for work, call in links if work["cat"] == "kernel"}
                self.assertTrue(waiting)
                for call in waiting:
                    work = kernels[id(call)]
                    waited_until = call["ts"] + call["args"]["wait_us"]
                    self.assertAlmostEqual(work["ts"] + work["dur"], waited_until, delta=50)

    def test_an_ending_of_a_format_that_we_lack_is_refused_unless_a_format_is_given(self):
        for name in ["a.pdf", "a.PNG", "a.svg", "a.docx", "a.xlsx"]:
            self.assert_refused(["report", BENCH, "--output", name], name[1:].lower(), "--format")
        self.assertEqual(list(self.folder.iterdir()), [])
        self.run_program("report", BENCH, "--output=a.pdf", "--format=text")
        self.run_program("report", BENCH, "--output=a.log")
        for name in ["a.pdf", "a.log"]:
            self.assertEqual((self.folder / name).read_text("utf-8"), self.shown("text", BENCH))

    def test_output_takes_its_format_from_the_name_and_replaces_no_input(self):
        for name, start in [("a.HTML", "<!DOCTYPE"), ("a.md", "**"), ("a.csv", "report,")]:
            self.assertEqual(self.run_program("report", BENCH, "--output", name).stdout, "")
            self.assertTrue((self.folder / name).read_text().startswith(start))
        self.write("b.json", BENCH.read_text())
        for words, phrase in [
            (["b.json", BENCH, "--output=b.json"], "also the file of FILE"),
            ([BENCH, "--output=no/a.html"], "--output"),
            ([BENCH, "--format=htlm"], "did you mean 'html'"),
            ([BENCH, "--format=junit"], "for comparisons"),
            ([BENCH, "missing.json", "--output=a.md"], "'missing.json'"),
            ([BENCH, BENCH, "--json=a.json"], "one file"),
            ([SAVED / "scenario.json", "--format=perfetto"], "no timeline"),
        ]:
            self.assert_refused(["report"] + words, phrase)
        self.assertTrue((self.folder / "a.md").read_text().startswith("**"))
