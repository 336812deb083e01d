"""Reading x86-64 call frame information (.eh_frame), which even stripped and optimised programs carry."""

import struct
from bisect import bisect_right
from functools import lru_cache
from typing import NamedTuple

from fuzzloom.blackbox.locating.elf import Elf

BP, SP, _RETURN = 6, 7, 16
# The operands of the instructions that say nothing about the frame's address or the frame pointer.
_SKIPPED = {0x00: 0, 0x05: 2, 0x06: 1, 0x08: 1, 0x09: 2, 0x11: 2, 0x14: 2, 0x15: 2, 0x2E: 1}


class Rule(NamedTuple):
    """The caller's stack pointer is `register` plus `offset`, and the return address lies just under it."""

    register: int | None = SP  # None if there is no caller, or no simple way to find it
    offset: int = 8
    saved_bp: int | None = None  # from the caller's stack pointer


class _Cursor:
    def __init__(self, elf: Elf, at: int) -> None:
        self._data, self.at = elf.data, at

    def fixed(self, size: int, signed: bool = False) -> int:
        self.at += size
        return int.from_bytes(self._data[self.at - size : self.at], "little", signed=signed)

    def leb128(self, signed: bool = False) -> int:
        value = 0
        for shift in range(0, 70, 7):
            byte = self.fixed(1)
            value |= (byte & 0x7F) << shift
            if byte < 0x80:
                return value - (1 << shift + 7 if signed and byte & 0x40 else 0)
        raise ValueError("a number does not end")

    def skip_block(self) -> None:
        size = self.leb128()
        self.at += size


@lru_cache(maxsize=32)
def _entries(elf: Elf) -> list[tuple[int, int]]:
    """Where each function starts, and where its entry is. Static programs come with no index."""
    section = elf.sections.get(".eh_frame", range(0))
    found, at, shift = [], section.start, elf.address_of(section.start) - section.start
    while at + 12 <= section.stop:
        size, common, start = struct.unpack_from("<IIi", elf.data, at)
        if size and common:  # the start is relative to its own address
            found.append((at + 8 + shift + start, at))
        at += 4 + size
    return sorted(found)


def describe(elf: Elf, address: int) -> tuple[range, Rule] | None:
    """The addresses of the function around `address`, and the way from there to its caller."""
    entries = _entries(elf)
    if not (after := bisect_right(entries, (address + 1,))):
        return None
    start, entry = entries[after - 1]
    own = _Cursor(elf, entry)
    end = own.at + 4 + own.fixed(4)
    common = _Cursor(elf, own.at - own.fixed(4))
    own.at += 4
    function = range(start, start + own.fixed(4))
    if address not in function:
        return None
    common_end = common.at + 4 + common.fixed(4)
    common.at = elf.data.find(b"\0", common.at + 5) + 1
    if (common.leb128(), common.leb128(signed=True), common.leb128()) != (1, -8, _RETURN):
        return None
    common.skip_block()
    own.skip_block()
    return function, _run(own, end, address - start, _run(common, common_end, 0, Rule()))


def _run(code: _Cursor, end: int, distance: int, rule: Rule) -> Rule:
    remembered = []
    while code.at < end and distance >= 0:
        operation = code.fixed(1)
        family, operand = divmod(operation, 0x40)
        if family == 1:  # advance_loc
            distance -= operand
        elif family > 1:  # offset, restore
            saved = -8 * code.leb128() if family == 2 else None
            rule = rule._replace(saved_bp=saved) if operand == BP else rule
        elif operation in (0x02, 0x03, 0x04):  # advance_loc1, 2 and 4
            distance -= code.fixed(1 << operation - 2)
        elif operation == 0x07:  # undefined
            rule = rule._replace(register=None) if code.leb128() == _RETURN else rule
        elif operation == 0x0A:  # remember_state
            remembered.append(rule)
        elif operation == 0x0B:  # restore_state
            rule = remembered.pop()
        elif operation == 0x0C:  # def_cfa
            rule = rule._replace(register=code.leb128(), offset=code.leb128())
        elif operation == 0x0D:  # def_cfa_register
            rule = rule._replace(register=code.leb128())
        elif operation == 0x0E:  # def_cfa_offset
            rule = rule._replace(offset=code.leb128())
        elif operation in _SKIPPED:
            for _ in range(_SKIPPED[operation]):
                code.leb128()
        else:
            return Rule(None)
    return rule
