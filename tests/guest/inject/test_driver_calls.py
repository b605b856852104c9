"""The table of driver calls, against the parameters that CUPTI's headers give each function."""

import re
import unittest
from pathlib import Path

from support.harness import PROGRAM, ROOT

TABLE = (ROOT / "src/guest/inject/driver_calls.cpp").read_text(encoding="utf-8")
SMALL = {"Int": 4, "Flags": 4, "Device": 4, "Fill32": 4, "Fill16": 2, "Fill8": 1}
SMALL.update({part + axis: 4 for part in ("Grid", "Block") for axis in "XYZ"})
SIZES = {"unsigned int": 4, "int": 4, "CUdevice": 4, "unsigned short": 2, "unsigned char": 1}
SIZES["CUdevice_attribute"] = 4
NAMES = {
    "Stream": "(h?[sS]tream)$",
    "Event": "hEvent|hStart",
    "SecondEvent": "hEnd",
    "Count": "ByteCount|bytesize|N|Width|count|size",
    "Rows": "Height",
    "Flags": "[Ff]lags|attrib",
    "Parameters": "kernelParams",
    "Extra": "extra",
    "ToHost": "dstHost",
    "FromHost": "srcHost",
    "ToDevice": "dstDevice",
    "FromDevice": "srcDevice",
    "ToAny": "dst",
    "FromAny": "src",
}


def cupti_folder():
    cache = Path(PROGRAM).with_name("CMakeCache.txt")
    found = re.search("JX_cupti_DIR:PATH=(/.*)", cache.read_text() if cache.exists() else "")
    if not found:
        raise unittest.SkipTest("this build has no CUPTI")
    return Path(found.group(1))


def rows():
    pattern = r'\{((?:"[\w ]+"\s*)+),\s*Kind::(\w+)(?:, \{([^}]*)\})?'
    for forms, kind, arguments in re.findall(pattern, TABLE):
        for name in re.findall(r"\w+", forms):
            has_stream = kind in ("Copy", "Memset") and "Async" in name
            yield name, re.findall(r"\w+", arguments) + ["Stream"] * has_stream


class Table(unittest.TestCase):
    def test_each_argument_is_where_the_header_has_it(self):
        header = (cupti_folder() / "generated_cuda_meta.h").read_text()
        checked = 0
        for name, arguments in rows():
            found = re.search(r"struct {}_params_st \{{(.*?)\}}".format(name), header, re.DOTALL)
            if not found:
                continue
            fields = [
                (SIZES.get(kind, 8), field)
                for kind, field in re.findall(r"^\s*(.*?) ?(\w+);", found.group(1), re.MULTILINE)
            ]
            checked += 1
            self.assertGreaterEqual(len(fields), len(arguments), name)
            for argument, (size, field) in zip(arguments, fields):
                with self.subTest(name=name, argument=argument):
                    self.assertEqual(SMALL.get(argument, 8), size)
                    self.assertRegex(field, "^({})$".format(NAMES.get(argument, ".*")))
        self.assertGreater(checked, 120)

    def test_cupti_knows_each_function(self):
        known = set(re.findall(r"CBID_(\w+)", (cupti_folder() / "cupti_driver_cbid.h").read_text()))
        if "cuCtxSynchronize_v2" not in known:
            self.skipTest("the table has functions of CUDA 13")
        newer = {"cuLaunchHostFunc_v2", "cuStreamBeginCaptureToCig", "cuStreamEndCaptureToCig"}
        self.assertLessEqual({name for name, _ in rows()} - known, newer)

    def test_a_function_that_is_left_out_is_counted_if_it_takes_a_stream_or_an_event(self):
        header = (cupti_folder() / "generated_cuda_meta.h").read_text()
        ordering, harmless = (
            re.findall(r'"(\w+)"', parts) for parts in re.findall(r"has_any\(\{([^}]*)", TABLE)
        )
        in_table = {name for name, _ in rows()}
        counted = 0
        for name, fields in re.findall(r"struct (\w+)_params_st \{(.*?)\}", header, re.DOTALL):
            if re.sub("_pt(sz|ds)", "", name) in in_table or name in ("cuLaunch", "cuLaunchGrid"):
                continue
            takes_one = bool(re.search(r"\bCU(stream|event) ", fields))
            only_looks = re.search("Get|Attribute|Captur|Create|Destroy|Node|Upload", name)
            is_counted = any(p in name for p in ordering) and not any(p in name for p in harmless)
            self.assertEqual(is_counted, takes_one and not only_looks, name)
            counted += is_counted
        self.assertGreater(counted, 5)
