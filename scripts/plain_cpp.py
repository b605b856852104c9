#!/usr/bin/env python3
"""Copies each source that has a <<<>>> launch into FOLDER, as plain C++: plain_cpp.py FOLDER.

The copies are for compilers and linters that are not nvcc. Each keeps its path and its lines.
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
LAUNCH = re.compile(r"([\w:]+(?:<[^<>;]*>)?)\s*<<<(.*?)>>>", re.DOTALL)


def write_copies(folder: Path) -> None:
    for top in ("src", "tests", "bench"):
        for path in [*(ROOT / top).rglob("*.cu"), *(ROOT / top).rglob("*.cuh")]:
            text, launches = LAUNCH.subn(r"configure_launch(\2), \1", path.read_text("utf-8"))
            copy = folder / path.relative_to(ROOT)
            if launches:
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_text(f'#line 1 "{path}"\n{text}', "utf-8")
            elif copy.exists():
                copy.unlink()


if __name__ == "__main__":
    write_copies(Path(sys.argv[1]))
