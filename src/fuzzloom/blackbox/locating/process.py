"""The memory of another process, and the files that are loaded in it."""

import os
import re
import struct
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from fuzzloom.blackbox.locating import elf

# What a process that is ending, damaged or closed to us makes its readers raise.
UNREADABLE = (OSError, ValueError, IndexError, KeyError, OverflowError, struct.error)
_SHELLS = r"(?:[bd]?a|[kz])?sh|busybox"
# Their machine stacks show the interpreter or its compiled code, and change from one look to the next.
_INTERPRETERS = re.compile(rf"{_SHELLS}|(?:node(?:js)?|deno|bun|java|perl|ruby|php|lua(?:jit)?|pypy)[\d.]*")


class Module(NamedTuple):
    path: Path
    elf: elf.Elf
    shift: int  # from an address of the file to one of the process


class Process:
    def __init__(self, pid: int) -> None:
        self.pid = pid
        self.folder = Path(f"/proc/{pid}")
        self.program = (self.folder / "exe").readlink().name.removesuffix(" (deleted)")
        self.interprets = bool(_INTERPRETERS.fullmatch(self.program))
        self.is_shell = bool(re.fullmatch(_SHELLS, self.program))
        self._memory = os.open(self.folder / "mem", os.O_RDWR)

    def close(self) -> None:
        os.close(self._memory)

    def read(self, address: int, size: int) -> bytes:
        return os.pread(self._memory, size, address)

    def word(self, address: int) -> int:
        return int(struct.unpack("<Q", self.read(address, 8))[0])

    def set_word(self, address: int, value: int) -> None:
        os.pwrite(self._memory, struct.pack("<Q", value), address)

    @cached_property
    def _code(self) -> list[tuple[range, Module]]:
        found = []
        starts: dict[Path, int] = {}
        for line in os.fsdecode((self.folder / "maps").read_bytes()).splitlines():
            span, rights, offset, _, _, *name = line.split(maxsplit=5)
            if name and name[0].startswith("/"):
                path, (start, end) = Path(name[0]), (int(bound, 16) for bound in span.split("-"))
                starts.setdefault(path, start - int(offset, 16))
                if "x" in rights:
                    with suppress(*UNREADABLE):
                        file = elf.load(path)
                        found.append(
                            (range(start, end), Module(path, file, starts[path] - file.first_address))
                        )
        return found

    @property
    def modules(self) -> list[Module]:
        return [module for _, module in self._code]

    def module_at(self, address: int) -> Module | None:
        return next((module for span, module in self._code if address in span), None)
