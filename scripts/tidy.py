#!/usr/bin/env python3
"""Runs clang-tidy on every source file of a build: tidy.py BUILD_FOLDER [FOLDER_TO_CHECK...].

Most of clang-tidy's time goes on the headers that every file includes, so a folder's files are
checked together, as one, and so are a layer's unit tests. Kernels are read as plain C++, since
clang does not know every CUDA. A plugin, built here, keeps the checks out of system headers.
"""

import json
import os
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Dict, List, Tuple

from plain_cpp import ROOT, write_copies

CHECKED = ("src", "tests", "bench")
UNIT_TESTS = [ROOT / "tests" / layer for layer in ("base", "core", "output", "commands")]


def group_of(source: Path) -> Path:
    return next((layer for layer in UNIT_TESTS if layer in source.parents), source.parent)


def sources_under(folder: Path) -> List[Path]:
    return sorted(p for p in folder.rglob("*") if p.suffix in (".cpp", ".cu"))


def sources_of(group: Path) -> List[Path]:
    return [p for p in sources_under(group) if group_of(p) == group]


def preprocessor_flags(command: str) -> List[str]:
    words = shlex.split(command.replace("-isystem ", "-isystem").replace("-isystem=", "-isystem"))
    return [word for word in words if word.startswith(("-I", "-D", "-isystem"))]


def folders_of(build: Path) -> Dict[Path, List[str]]:
    """Each folder that has sources, with the flags of all of them."""
    flags: Dict[Path, List[str]] = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        flags.setdefault(group_of(Path(entry["file"])), []).extend(
            preprocessor_flags(entry["command"])
        )
    if not any(path.name == "kernels" for path in flags):
        sys.exit("this build has no CUDA, so the GPU code cannot be checked")
    everything = [flag for some in flags.values() for flag in some]
    groups = [group_of(p) for top in CHECKED for p in sources_under(ROOT / top)]
    return {group: list(dict.fromkeys(flags.get(group, []) + everything)) for group in groups}


def build_plugin(build: Path) -> Path:
    plugin = build / "tidy/own_code.so"
    command = ["clang++-14", "-std=c++17", "-Wall", "-Wextra", "-Werror", "-shared", "-fPIC"]
    command += [f"-isystem{top}/usr/lib/llvm-14/include" for top in ("", ROOT / ".deps")]
    subprocess.check_call(command + ["-o", str(plugin), str(ROOT / "cmake/tidy_own_code.cpp")])
    return plugin


def check(build: Path, plugin: Path, folder: Path, flags: List[str]) -> Tuple[int, str]:
    sources = sources_of(folder)
    parts = folder.relative_to(ROOT).parts
    # clang's analyser follows the includes of a file with this name. Tests would take it minutes.
    joined = build / "tidy" / ("-".join(parts) + ("" if "tests" in parts else "-UnifiedSource"))
    joined = joined.with_suffix(".cpp")
    copies = [joined.parent / p.relative_to(ROOT) for p in sources]
    files = [copy if copy.exists() else p for copy, p in zip(copies, sources)]
    joined.write_text("".join(f'#include "{p}"  // NOLINT\n' for p in files))
    command = ["clang-tidy-14", "--quiet", f"--config-file={ROOT}/.clang-tidy", f"--load={plugin}"]
    command += [str(joined), "--", "-std=c++17", f"-I{folder}", f"-I{joined.parent}/tests"] + flags
    command += ["-Xclang", "-analyzer-config", "-Xclang", "max-nodes=8000"]
    if any(p.suffix == ".cu" for p in sources):
        command += ["-include", str(ROOT / "cmake/device_code_for_lint.hpp")]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
    return done.returncode, done.stdout + (done.stderr if not done.stdout else "")


def main() -> int:
    build = Path(sys.argv[1]).resolve()
    wanted = [group_of(Path(name).resolve() / "any.cpp") for name in sys.argv[2:]]
    folders = [item for item in folders_of(build).items() if not wanted or item[0] in wanted]
    # The largest go first, so that no core waits long for the last.
    folders.sort(key=lambda item: -sum(p.stat().st_size for p in sources_of(item[0])))
    write_copies(build / "tidy")
    plugin = build_plugin(build)
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        results = pool.map(lambda item: check(build, plugin, *item), folders)
        failures = [output for code, output in results if code != 0]
    print("".join(failures), end="")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
