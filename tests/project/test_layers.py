import re
import unittest

from support.harness import ROOT

APART = ["guest/shim", "guest/inject"]
LAYERS = re.findall(r"jx_layer\(([\w/]+)[ )]", (ROOT / "src/CMakeLists.txt").read_text()) + APART
WITH_CUDA = ("gpu", "guest/inject")


def layer_of(path):
    return max((layer for layer in LAYERS if path.startswith(layer + "/")), key=len, default=path)


class Layers(unittest.TestCase):
    def test_includes_point_only_up_and_cuda_stays_in_its_layers(self):
        for path in ROOT.glob("src/*/**/*.*"):
            layer = layer_of(str(path.relative_to(ROOT / "src")))
            with self.subTest(str(path)):
                text = path.read_text(encoding="utf-8")
                for included in re.findall(r'#include "(\w+/.*)"', text):
                    self.assertLessEqual(LAYERS.index(layer_of(included)), LAYERS.index(layer))
                if not layer.startswith(WITH_CUDA):
                    self.assertNotRegex(text, r'#include [<"](cuda|cupti)')

    def test_the_runtimes_versions_are_told_apart_in_one_header(self):
        guard = re.compile(r"^#\s*(el)?if.*CUDART_VERSION", re.MULTILINE)
        files = [p.name for p in ROOT.glob("src/**/*.*") if guard.search(p.read_text("utf-8"))]
        self.assertEqual(files, ["compat.hpp"])
