"""The commands that a newcomer copies from the README and the symptoms page, and their output."""

import os
import re
import sys
from pathlib import Path

from support.harness import NO_GPU, PROGRAM, ROOT, ProgramTest, execute, use_fake_driver

PAGES = [ROOT / "README.md"] + sorted(ROOT.glob("docs/*.md"))
YOUR_PROGRAM = """import ctypes as c
cuda, kernel, memory, us = c.CDLL("libcuda.so.1"), c.c_void_p(), c.c_uint64(), c.c_int(1000)
size, mask = c.c_size_t(4096), c.c_void_p()
cuda.cuInit(0)
cuda.cuModuleGetFunction(c.byref(kernel), None, b"network")
cuda.cuMemAlloc_v2(c.byref(memory), size)
cuda.cuMemHostAlloc(c.byref(mask), size, 0)
for _ in range(30):
    cuda.cuLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, None, (c.c_void_p * 1)(c.addressof(us)), None)
    cuda.cuMemcpyDtoH_v2(mask, memory, size)
"""
# What each command must exit with and say, on the fake driver. `bench` gets no GPU at all, and the
# program is too short to be compared.
OUTCOMES = {
    "trace": (0, r"your_program\.py:8: .* fps"),
    "check": (0, "No hazard"),
    "report": (0, "fps"),
    "bench": (3, "cannot run here|TensorRT"),
    "compare": (4, "frames|loop"),
}


def blocks_of(page, language):
    text = page.read_text(encoding="utf-8")
    return re.findall(r"^```{}\n(.*?)^```".format(language), text, re.MULTILINE | re.DOTALL)


def commands_of(page):
    lines = "".join(blocks_of(page, "sh")).splitlines()
    return [line.partition("  #")[0].strip() for line in lines]


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Text(ProgramTest):
    def test_each_sample_is_cut_from_a_saved_report(self):
        saved = [self.run_program("report", path).stdout for path in ROOT.glob("results/*.json")]
        samples = blocks_of(PAGES[0], "text")
        self.assertTrue(samples)
        for sample in samples:
            parts = sample.strip().split("\n\n")
            self.assertTrue(any(all(part in text for part in parts) for text in saved), sample)

    def test_every_link_leads_somewhere_and_every_page_is_listed(self):
        for page in PAGES:
            text = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"))
            for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", text):
                with self.subTest(page=page.name, link=file + "#" + anchor):
                    target = page.parent / file if file else page
                    self.assertTrue(target.exists())
                    if anchor:
                        self.assertIn(anchor, anchors_of(target))
        for page in PAGES[1:]:
            self.assertIn("(docs/{})".format(page.name), PAGES[0].read_text(encoding="utf-8"))


class Commands(ProgramTest):
    def test_those_that_install_are_the_ones_that_test_clone_tries(self):
        others = [one for one in commands_of(PAGES[0]) if not one.startswith("jetson-xfer ")]
        packages = "sudo apt install g++ git libdw-dev zlib1g-dev pipx"
        path = "export PATH=~/.local/bin:$PATH"
        self.assertEqual(others, [packages, "pipx install .", path, "scripts/test"])

    def test_the_others_run(self):
        use_fake_driver()
        for name in ["your_program.py", "old.py"]:
            self.write(name, YOUR_PROGRAM)
        self.write("model.engine", b"ftrt" + bytes(4096))
        folders = [str(Path(path).parent) for path in (PROGRAM, sys.executable)]
        path = {"PATH": ":".join(folders + [os.environ["PATH"]])}
        for command in commands_of(PAGES[0]) + commands_of(ROOT / "docs/symptoms.md"):
            program, _, rest = command.partition(" ")
            if program != "jetson-xfer":
                continue
            name = rest.split()[0]
            code, says = OUTCOMES[name]
            env = dict(path, LD_LIBRARY_PATH="", **NO_GPU) if name == "bench" else path
            with self.subTest(command):
                done = execute(["sh", "-c", command], env=env, cwd=str(self.folder))
                self.assertEqual(done.returncode, code, done.stdout + done.stderr)
                saved = (self.folder / rest.split()[-1]).read_text() if "--output" in rest else ""
                self.assertRegex(done.stdout + done.stderr + saved, says)
