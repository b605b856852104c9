"""The programs that `check` is tried on. The comparison with the sanitizers runs them too."""

import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Callable, Dict, Iterable, List, NamedTuple, TypeVar

PROGRAMS = Path(__file__).resolve().parents[1] / "programs"
READ, WRITE = "host-read-in-flight", "host-write-in-flight"

Item = TypeVar("Item")
Result = TypeVar("Result")


class Batch(NamedTuple):
    """Programs that run in turn in one process, since starting CUDA takes longer than they do."""

    language: str
    kind: str  # racy, fixed, correct, or possible: correct, and check cannot tell
    names: List[str]
    options: List[str] = []  # for check
    between_streams: bool = False
    variables: Dict[str, str] = {}

    def command(self, build: Path) -> List[str]:
        binary = "racy" if self.kind in ("racy", "fixed") else "correct"
        stem = "corpus"
        if self.between_streams:
            binary = stem = "streams"
        script = [sys.executable, str(PROGRAMS / "{}_{}.py".format(stem, self.language))]
        start = [str(build / binary)] if self.language == "cpp" else script
        return start + ["fixed"] * (self.kind == "fixed") + self.names

    def finding_in(self, name: str) -> str:
        return "unordered-streams" if self.between_streams else FINDINGS.get(name, READ)


def streams(language: str, kind: str, names: str, **variables: str) -> Batch:
    return Batch(language, kind, names.split(), [], True, variables)


# Every other racy program's is READ.
FINDINGS: Dict[str, str] = {
    "upload": WRITE,
    "file": WRITE,
    "two-streams": "unordered-streams",
    "busy": "managed-touched-while-busy",
    "attached": "host-attached-used-by-gpu",
}

EXPANDABLE = {"PYTORCH_CUDA_ALLOC_CONF": "expandable_segments:True"}

# `scalar` ends with its kernel running, and before Thor `managed` and `busy` crash.
RACY = [
    Batch(
        "cpp",
        "racy",
        "download upload camera sleep blocking-copy early-event graph registered udp file "
        "volume hand-over small-object two-streams scalar".split(),
    ),
    Batch("cpp", "racy", ["managed"]),
    Batch("cpp", "racy", ["attached", "busy"], ["--for", "orin"]),
    Batch("torch", "racy", ["download", "upload", "side-stream", "graph"]),
    Batch("cupy", "racy", ["camera", "udp", "upload"]),
    Batch("numba", "racy", ["camera", "download"]),
    streams(
        "cpp",
        "racy",
        "kernels zero-copy unified two-writers early-kernel next-upload blocking-download "
        "legacy-memset one-number stale-event structure replay thread-streams overlap "
        "pool-free late",
    ),
    streams(
        "torch",
        "racy",
        "side-sum in-place no-join matmul-input convolution prefetch overwritten-input "
        "side-download record-stream early-event branches gradient graph-input graph-output "
        "worker-thread tokens",
    ),
    streams("torch", "racy", "record-stream no-join", **EXPANDABLE),
    streams("cupy", "racy", "elementwise reduction raw-kernel null-stream-get pool-reuse"),
]
CORRECT = [
    Batch(
        "cpp",
        "correct",
        "double-buffering two-slots-copy read-upload polled threads callbacks tiles neighbours "
        "volume-gaps label header managed-turns changed-graph own-handler".split(),
    ),
    Batch("cpp", "possible", ["two-slots-kernel", "read-input"]),
    Batch("torch", "correct", ["block-reuse", "training"]),
    streams(
        "cpp", "correct", "two-readers chunks slots ranges channels unused-slot index-in-memory"
    ),
    streams("cpp", "possible", "atomics flags pageable-upload"),
    streams("torch", "correct", "own-parts libraries prefetching-loader"),
]
BATCHES = RACY + [batch._replace(kind="fixed") for batch in RACY] + CORRECT


def mark_of(source: str) -> str:
    """The comment that ends a racy line."""
    return re.split("(?://|#) ", source)[-1]


def side_by_side(function: Callable[[Item], Result], items: Iterable[Item]) -> List[Result]:
    """Up to eight at a time, where there is the memory for them."""
    gibibytes = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") >> 30
    with ThreadPoolExecutor(max(1, min(8, gibibytes // 8))) as pool:
        return list(pool.map(function, items))
