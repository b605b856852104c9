"""The programs that `check` is tried on. The benchmark against the sanitizers runs them too."""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable, Iterable, List, NamedTuple, Optional, TypeVar

PROGRAMS = Path(__file__).resolve().parents[1] / "programs"
BY_A_BOARDS_RULES = ("managed-touched-while-busy", "host-attached-used-by-gpu")

Item = TypeVar("Item")
Result = TypeVar("Result")


class Case(NamedTuple):
    language: str
    name: str
    finding: Optional[str]  # None for a correct program
    options: List[str]  # for check
    command: List[str]


def cases_in(build: Path) -> List[Case]:
    """Each racy program, its fix, and the programs that have no race."""
    cases = []
    for language, programs in json.loads((PROGRAMS / "corpus.json").read_text()).items():
        script = [sys.executable, str(PROGRAMS / "corpus_{}.py".format(language))]
        racy, correct = [
            [str(build / name)] if language == "cpp" else script for name in ("racy", "correct")
        ]
        for name, finding in programs["racy"].items():
            options = ["--for", "orin"] if finding in BY_A_BOARDS_RULES else []
            cases.append(Case(language, name, finding, options, racy + [name]))
            cases.append(Case(language, name + " fixed", None, options, racy + [name, "fixed"]))
        cases += [Case(language, name, None, [], correct + [name]) for name in programs["correct"]]
    return cases


def side_by_side(function: Callable[[Item], Result], items: Iterable[Item]) -> List[Result]:
    """As many at a time as there are cores and memory for: one on a Nano."""
    gibibytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 30
    with ThreadPoolExecutor(max(1, min(len(os.sched_getaffinity(0)), gibibytes // 8))) as pool:
        return list(pool.map(function, items))
