"""Runs a program under the injected library alone, and decodes what that wrote."""

import io
import tempfile
from collections import namedtuple
from pathlib import Path

from support.harness import PROGRAM, WAY, execute

LIBRARY = str(Path(PROGRAM).with_name("libjetson-xfer-inject.so"))
RUNNING, ASLEEP, TICK = range(3)
FIRST_THREAD_WITHOUT_CALLS = 1 << 20

Site = namedtuple("Site", "frames python_frames range")
Call = namedtuple(
    "Call",
    "kind flags thread correlation context name start length stream event site result",
)
Work = namedtuple("Work", "kind correlation device name start length size source target")
Sample = namedtuple("Sample", "kind thread site start length woken_by fault")
Range = namedtuple("Range", "thread site start length")
SITE_TAG = 5
BATCH_TAGS = {12: Call, 13: Work, 14: Sample, 15: Range}


class Fields(io.BytesIO):
    def number(self):
        value = shift = 0
        while True:
            (byte,) = self.read(1)
            value |= (byte & 0x7F) << shift
            shift += 7
            if byte < 0x80:
                return value

    def part(self):
        return Fields(self.read(self.number()))

    def text(self):
        return self.part().read().decode()

    def frames(self):
        return [(self.text(), self.number(), self.text()) for _ in range(self.number())]

    def site(self):
        for skip in [self.number, self.text, self.number] + [self.text] * 4:
            skip()
        return Site(self.frames(), self.frames(), [self.text() for _ in range(3)][2])

    def column(self, rows):
        value = 0
        for _ in range(rows):
            step = self.number()
            value = (value + (step >> 1 ^ -(step & 1))) % 2**64
            yield value

    def rows(self, kind):
        rows = self.number()
        columns = [self.part().column(rows) for _ in range(self.number())]
        return [kind(*row) for row in zip(*columns[: len(kind._fields)])]


class Records:
    """Those of a program's one process that uses CUDA. `rows` has a list for each kind."""

    def __init__(self, *command, **env):
        with tempfile.TemporaryDirectory() as folder:
            env.update(JETSON_XFER_TRACE_FOLDER=folder, LD_PRELOAD=LIBRARY)
            env.update(CUDA_INJECTION64_PATH=LIBRARY, NVTX_INJECTION64_PATH=LIBRARY)
            if WAY == "proxy":
                env.update(JETSON_XFER_PROXY="1")
            self.done = execute(command, env=env)
            assert self.done.returncode == 0, self.done
            (path,) = Path(folder).glob("records-*")
            self.decode(Fields(path.read_bytes()))

    def decode(self, records):
        self.sites = [Site([], [], "")]
        self.rows = {kind: [] for kind in BATCH_TAGS.values()}
        for (tag,) in iter(lambda: records.read(1), b""):
            fields = records.part()
            if tag == SITE_TAG:
                self.sites.append(fields.site())
            elif tag in BATCH_TAGS:
                self.rows[BATCH_TAGS[tag]] += fields.rows(BATCH_TAGS[tag])
