"""Holds our code against CUDA 10.2's libraries: cuda10.py LIBRARY_FOLDER OBJECT_FOLDER.

The objects, and the preprocessed sources beside them, are of our 10.2 path.
"""

import ctypes
import re
import subprocess
import sys
from pathlib import Path
from typing import Iterable, Iterator, List, Set

ROOT = Path(__file__).resolve().parents[2]
OUR_FOLDERS = tuple(f"{ROOT}/{top}/" for top in ("src", "tests", "bench"))


def symbols(option: str, *files: Path) -> List[str]:
    command = ["nm", "--demangle", *option.split(), *map(str, files)]
    lines = subprocess.check_output(command, text=True).splitlines()
    return [line[19:] for line in lines if line[16:17] == line[18:19] == " "]


def exports(library: Path) -> Set[str]:
    return {name.split("@")[0] for name in symbols("--dynamic --defined-only", library)}


def words_in(library: Path) -> Set[str]:
    return {word.decode() for word in re.findall(rb"(?:cu|CU)\w+", library.read_bytes())}


def our_lines(preprocessed: Iterable[Path]) -> Iterator[str]:
    for path in preprocessed:
        is_ours = False
        for line in path.read_text(errors="replace").splitlines():
            marker = re.match(r'# \d+ "(.*)"', line)
            if marker:
                is_ours = marker[1].startswith(OUR_FOLDERS)
            elif is_ours:
                yield line


def missing_names(libraries: Path, objects: Path) -> List[str]:
    cudart, cupti = libraries / "libcudart.so.10.2", libraries / "libcupti.so.10.2"
    undefined = "\n".join(symbols("--undefined-only", *objects.glob("*.o")))
    text = "\n".join(our_lines(objects.glob("*.ii")))
    code = re.sub(r'"(\\.|[^"\\\n])*"', '""', text)
    # CUPTI names every function of the driver, which itself cannot be had. A name in quotes alone
    # is looked for at run time, and may be absent.
    checks = [
        ("runtime functions", re.findall(r"(?m)^_*cuda\w+$", undefined), exports(cudart)),
        ("CUPTI functions", re.findall(r"\bcupti[A-Z]\w+", text), exports(cupti)),
        (
            "driver functions",
            re.findall(r"(?<![.>])\b(cu[A-Z]\w+?)(?:_params)?\b", code),
            words_in(cupti),
        ),
        ("runtime errors", re.findall(r"\bcudaError[A-Z]\w+", code), words_in(cudart)),
        ("CUPTI results", re.findall(r"\bCUPTI_(?:ERROR_\w+|SUCCESS)", code), words_in(cupti)),
    ]
    problems = []
    for what, used, there in checks:
        print(f"CUDA 10.2 has {len(set(used) & there)} of the {len(set(used))} {what} that we use")
        problems += [f"CUDA 10.2 lacks {name}" for name in sorted(set(used) - there)]
        problems += [] if used else [f"no {what} were found in our code"]
    return problems


def compile_kernels(nvrtc: ctypes.CDLL, header: Path, instances: List[str]) -> List[str]:
    """10.2's NVRTC has no built-ins for 53, 62 or 72, so this is for 52."""
    source = header.read_text()
    kernels = set(re.findall(r"__global__[^;{]*?\b([a-z]\w*)\([^()]*\)\s*\{", source))
    wanted = {
        match[1]
        for match in (re.match(r"void ((?:\w+::)*(\w+)(?:<.*>)?)\(", name) for name in instances)
        if match and match[2] in kernels
    }
    unused = kernels - {re.sub(r".*::", "", name.split("<")[0]) for name in wanted}
    if unused or not kernels:
        return [
            f"{header.name}: nothing launches {', '.join(unused) or 'a kernel that we can see'}"
        ]
    program = ctypes.c_void_p()
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source.encode(), bytes(header), 0, None, None)
    for name in wanted:
        nvrtc.nvrtcAddNameExpression(program, name.encode())
    options = [b"--gpu-architecture=compute_52", b"--std=c++14", b"-default-device"]
    options += [b"-I" + bytes(ROOT / "src")]
    array = (ctypes.c_char_p * len(options))(*options)
    failed = nvrtc.nvrtcCompileProgram(program, len(options), array)

    def fetch(what: str) -> str:
        size = ctypes.c_size_t()
        getattr(nvrtc, f"nvrtcGet{what}Size")(program, ctypes.byref(size))
        text = ctypes.create_string_buffer(size.value + 1)
        getattr(nvrtc, f"nvrtcGet{what}")(program, text)
        return text.value.decode()

    if failed or fetch("PTX").count(".entry ") < len(wanted):
        return [f"NVRTC 10.2 cannot compile {header.name}:\n{fetch('ProgramLog')}"]
    print(f"NVRTC 10.2 compiled the {len(wanted)} kernels of {header.name}")
    return []


def main() -> int:
    libraries, objects = map(Path, sys.argv[1:])
    problems = missing_names(libraries, objects)
    nvrtc = ctypes.CDLL(str(libraries / "libnvrtc.so.10.2"))
    # nm gives a result's type only for a template.
    defined = symbols("--defined-only", objects / "src-gpu-kernels.o")
    instances = [name if name.startswith("void ") else "void " + name for name in defined]
    for path in sorted((ROOT / "src").rglob("*.cu*")):
        if "__global__" not in path.read_text():
            continue
        if path.suffix == ".cu":
            problems.append(f"{path.name} has a kernel; NVRTC can read only those in a .cuh")
        else:
            problems += compile_kernels(nvrtc, path, instances)
    print("".join(problem + "\n" for problem in problems), end="", file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
