"""The symbols and the loaded segments of an ELF file."""

import re
import struct
from bisect import bisect_right
from functools import cached_property, lru_cache
from mmap import ACCESS_READ, mmap
from pathlib import Path

_LOAD = 1
_SYMBOL_TABLES = (2, 11)
_FUNCTION = 2
_NUMBER = re.compile(r"\d+")


class Elf:
    """Addresses are those of the file, before it is moved in memory."""

    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:
            self.data = data = mmap(file.fileno(), 0, access=ACCESS_READ)
        if data[:6] != b"\x7fELF\x02\x01":
            raise ValueError("not a 64-bit ELF file")
        segments_at, sections_at, segments, sections, names = struct.unpack_from("<32xQQ8xH2xHH", data)
        headers = [struct.unpack_from("<I4xQQ8xQ", data, segments_at + 56 * n) for n in range(segments)]
        self._loaded = [(address, offset, size) for kind, offset, address, size in headers if kind == _LOAD]
        self.first_address = min(address - offset for address, offset, _ in self._loaded)
        self._sections = [
            struct.unpack_from("<II16xQQI", data, sections_at + 64 * n) for n in range(sections)
        ]
        self.sections = {  # where each lies in the file
            self._string(self._sections[names][2] + name): range(at, at + size)
            for name, _, at, size, _ in self._sections
        }

    def address_of(self, at: int) -> int:
        for start, offset, size in self._loaded:
            if offset <= at < offset + size:
                return int(start + at - offset)
        raise ValueError("that part of the file is not loaded")

    def offset_of(self, address: int) -> int:
        for start, offset, size in self._loaded:
            if start <= address < start + size:
                return int(offset + address - start)
        raise ValueError("the address is not in the file")

    def _string(self, offset: int) -> str:
        return self.data[offset : self.data.find(b"\0", offset)].decode("ascii", "replace")

    @cached_property
    def _symbols(self) -> list[tuple[int, int, int, bool]]:
        """Address, size, where the name is, and whether it is a function."""
        return sorted(
            (address, size, self._sections[link][2] + name, info & 15 == _FUNCTION)
            for _, kind, at, length, link in self._sections
            if kind in _SYMBOL_TABLES
            for name, info, address, size in struct.iter_unpack("<IB3xQQ", self.data[at : at + length])
            if address and size
        )

    @cached_property
    def variables(self) -> dict[str, int]:
        return {self._string(name): address for address, _, name, code in self._symbols if not code}

    def function_at(self, address: int) -> str:
        if index := bisect_right(self._symbols, (address + 1,)):
            start, size, name, code = self._symbols[index - 1]
            if code and address < start + size:
                return _plain(self._string(name))
        return ""


def load(path: Path) -> Elf:
    status = path.stat()
    return _load(path, status.st_ino, status.st_mtime_ns)


@lru_cache(maxsize=32)
def _load(path: Path, inode: int, changed: int) -> Elf:
    return Elf(path)


def _plain(symbol: str) -> str:
    """The path in a C++ or Rust symbol, without types, hashes and the suffix of an optimiser's copy."""
    if not symbol.startswith(("_Z", "_R")):
        return symbol.partition(".")[0]
    parts = ["std"] if re.match(r"_ZZ?N?K?S[a-z]", symbol) else []
    rust = symbol.startswith("_R")
    symbol, at = re.sub(r"Cs[0-9a-zA-Z]+_|B[0-9a-zA-Z]*_", "C", symbol) if rust else symbol, 0
    while number := (_NUMBER.search if rust or not at else _NUMBER.match)(symbol, at):
        at = number.end() + int(number[0])
        parts.append(symbol[number.end() : at].replace("..", "::").removeprefix("_$LT$"))
    return "::".join(part for part in parts if part and not re.fullmatch(r"h[0-9a-f]{16}", part)) or symbol
