"""What each folder of src may include."""

import re
import unittest

from support.harness import ROOT

SOURCE = ROOT / "src"
MAY_INCLUDE = {
    "base": "",
    "core": "base/",
    # Of base, only the values: nothing that opens a file or ranks.
    "guest": r"base/\w+\.hpp$|core/(model|graph)/",
    "output": "base/|core/",
    "commands": "base/|core/|output/",
    "gpu": "base/|core/|output/|commands/",
    "cli": "base/|core/|output/|commands/|gpu/",
}
# Within that, a layer includes only those that the build lists before it.
LAYERS = re.findall(r"jx_layer\(([\w/]+)[ )]", (SOURCE / "CMakeLists.txt").read_text())
LAYERS += ["guest/shim", "guest/inject"]


def layer_of(path):
    return max((layer for layer in LAYERS if path.startswith(layer + "/")), key=len)


def sources():
    for path in sorted(SOURCE.glob("*/**/*.*")):
        yield str(path.relative_to(SOURCE)), path.read_text(encoding="utf-8")


def files_with(pattern):
    return [path for path, text in sources() if re.search(pattern, text, re.MULTILINE)]


class Layers(unittest.TestCase):
    def test_there_are_seven_folders_and_the_tests_mirror_them(self):
        self.assertCountEqual([p.name for p in SOURCE.iterdir() if p.is_dir()], MAY_INCLUDE)
        for folder in MAY_INCLUDE:
            self.assertTrue((ROOT / "tests" / folder).is_dir(), folder)

    def test_each_includes_only_what_it_may(self):
        for path, text in sources():
            folder = path.split("/")[0]
            allowed = "|".join(filter(None, [folder + "/", MAY_INCLUDE[folder]]))
            for included in re.findall(r'#include "(\w+/.*)"', text):
                with self.subTest(path=path, included=included):
                    self.assertTrue(re.match(allowed, included))
                    self.assertLessEqual(
                        LAYERS.index(layer_of(included)), LAYERS.index(layer_of(path))
                    )

    def test_cuda_stays_in_its_folders(self):
        for path in files_with(r"#include <cuda"):
            self.assertRegex(path, "^(gpu|guest/inject)/")

    def test_cupti_stays_behind_its_seam(self):
        for path in files_with(r'#include <cupti|#include ".*/cupti/'):
            self.assertRegex(path, "^guest/inject/cupti/")

    def test_the_runtimes_versions_are_told_apart_in_one_header(self):
        self.assertEqual(files_with(r"^#\s*(el)?if.*CUDART_VERSION"), ["gpu/cuda/compat.hpp"])
