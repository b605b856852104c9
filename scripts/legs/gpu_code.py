"""Prints the architectures that a program has machine code for: gpu_code.py PROGRAM."""

import re
import struct
import sys
from pathlib import Path
from typing import Set

FAT_BINARY = b"\x50\xed\x55\xba\x01\x00\x10\x00"  # its magic number, version and header's size
MACHINE_CODE = 2


def architectures(program: bytes) -> Set[int]:
    found = set()
    for header in re.finditer(FAT_BINARY, program):
        at = header.end() + 8
        end = at + struct.unpack_from("<Q", program, header.end())[0]
        while at < end <= len(program):
            kind, header_size, size, architecture = struct.unpack_from("<H2xIQ12xI", program, at)
            if kind == MACHINE_CODE:
                found.add(architecture)
            at += max(header_size + size, 1)
    return found


if __name__ == "__main__":
    print(*sorted(architectures(Path(sys.argv[1]).read_bytes())))
