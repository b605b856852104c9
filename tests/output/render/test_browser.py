"""The HTML report, as headless Chromium lays it out. It is skipped where there is no Chromium."""

import html
import json
import re
import shutil
import unittest

from support.harness import ROOT, ProgramTest, execute
from support.pages import poisoned

SAVED = ROOT / "tests/output/report/v1"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")

# Each report is in a frame of a phone's width, since Chromium's own window cannot be that narrow.
INSPECTOR = """<body>{frames}<pre id="found"></pre><script>
const light = colour => {
  const [r, g, b] = colour.match(/[\\d.]+/g).map(c => ((c / 255 + 0.055) / 1.055) ** 2.4);
  return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
};
const inspect = frame => {
  const page = frame.contentDocument, view = frame.contentWindow;
  const all = selector => [...page.querySelectorAll(selector)];
  const box = element => element.getBoundingClientRect();
  const style = element => view.getComputedStyle(element);
  const paper = light(style(page.body).backgroundColor);
  const inks = [...all("p, td, dd, figcaption").map(e => light(style(e).color)),
                ...all("text, tspan").map(e => light(style(e).fill))];
  return {
    dark: paper < 0.2,
    contrast: Math.min(...inks.map(ink => Math.max(ink / paper, paper / ink))),
    sideways: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    cut_off: all(".chart > text").filter(e => box(e).right > box(e.parentNode).right + 1 ||
        box(e).left < box(e.parentNode).left - 1).map(e => e.textContent),
    smallest_text: Math.min(99, ...all("text").filter(e => box(e).width).map(e => box(e).height)),
    opens_with: page.querySelector("main > h1 + *").textContent.trim(),
    titles: all("h3").map(e => e.textContent),
    wait: all(".chart .wait")
        .map(e => [box(e).width / box(e.parentNode).width, style(e).fill])[0],
    active: all("script, img, a, link, iframe, [src], [href]").length,
    fetched: view.performance.getEntriesByType("resource").length,
  };
};
onload = () =>
  found.textContent = JSON.stringify([...document.querySelectorAll("iframe")].map(inspect));
</script>"""


def setUpModule():
    if not CHROMIUM:
        raise unittest.SkipTest("Chromium is not installed")


class Browser(ProgramTest):
    def inspected(self, pages, dark):
        frames = "".join(
            '<iframe width="360" height="700" src="{}.html"></iframe>'.format(name)
            for name in pages
        )
        inspector = self.write("inspector.html", INSPECTOR.replace("{frames}", frames))
        options = "--headless --no-sandbox --disable-gpu --hide-scrollbars --dump-dom"
        options += " --allow-file-access-from-files --disable-background-networking"
        options += " --blink-settings=preferredColorScheme={}".format(0 if dark else 1)
        profile = "--user-data-dir={}".format(self.folder / "profile")
        done = execute([CHROMIUM, profile] + options.split() + [inspector.as_uri()])
        found = re.search('<pre id="found">(.+?)</pre>', done.stdout, re.DOTALL)
        self.assertTrue(found, done.stderr)
        return dict(zip(pages, json.loads(html.unescape(found.group(1)))))

    def test_every_kind_on_a_phone_in_the_light_and_in_the_dark(self):
        pages = {path.stem: [path] for path in SAVED.glob("*.json")}
        pages["recording"] = [ROOT / "tests/commands/trace/v1/torch-wait-billed-to-copy.jxr"]
        pages["sampled"] = [ROOT / "tests/fake_cuda/slow-stage.jxr"]
        pages["fleet"] = [SAVED / "bench.json", ROOT / "results/bench.json"]
        hostile = poisoned(json.loads((SAVED / "bench.json").read_text()))
        pages["hostile"] = [self.write("hostile.json", json.dumps(hostile))]
        for name, paths in pages.items():
            self.run_program("report", *paths, "--output", name + ".html")
        for dark in [False, True]:
            found = self.inspected(list(pages), dark)
            for name, page in found.items():
                with self.subTest(name, dark=dark):
                    self.assertEqual(page["dark"], dark)
                    self.assertGreaterEqual(page["contrast"], 4.5)
                    self.assertGreaterEqual(page["smallest_text"], 12)
                    self.assertEqual((page["sideways"], page["active"], page["fetched"]), (0, 0, 0))
                    if name != "hostile":
                        self.assertEqual(page["cut_off"], [])
            self.assertRegex(found["bench"]["opens_with"], "^A CPU timer bills 40.4 ms")
            self.assertRegex(
                found["recording"]["opens_with"], r"(?s)^planted_torch.py:31: .* fps.*mask = "
            )
            for name, charts, share in [("bench", 3, 40.2 / 41.0), ("recording", 6, 13.0 / 19.9)]:
                self.assertEqual(len(found[name]["titles"]), charts)
                self.assertAlmostEqual(found[name]["wait"][0], share, delta=0.03)
                self.assertIn("hatch", found[name]["wait"][1])
