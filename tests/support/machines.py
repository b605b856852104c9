"""Running `doctor` on a machine that is given as its files."""

import tempfile
from pathlib import Path

from support.harness import ProgramTest


def ids(report):
    return [finding["id"] for finding in report["findings"]]


def advice(report):
    return " ".join(finding["advice"] for finding in report["findings"])


class MachineTest(ProgramTest):
    def lay(self, files):
        root = Path(tempfile.mkdtemp(dir=str(self.folder)))
        for path, content in files.items():
            self.write(root / path, content)
        return root

    def examine(self, files):
        return self.report_of("doctor", "--root", self.lay(files))

    @staticmethod
    def facts(report):
        return {key: report[key] for key in ("machine", "state", "findings", "results")}
