"""A writer and a reader of MO files."""

import struct
from dataclasses import replace

from fuzz_atheris.support.catalogs.entries import Entry
from fuzz_common import Quirks

_MAGIC = 0x950412DE
_HEADER_SIZE = 28


def pair(entry: Entry, charset: str) -> tuple[bytes, bytes]:
    key = ("" if entry.context is None else entry.context + "\4") + "\0".join(entry.ids)
    return key.encode(charset), "\0".join(entry.strings).encode(charset)


def pairs(entries: list[Entry], charset: str, quirks: Quirks) -> list[tuple[bytes, bytes]]:
    if any(entry.context == "" for entry in entries) and quirks.bug("an empty context"):
        entries = [replace(entry, context=entry.context or None) for entry in entries]
    return sorted(pair(entry, charset) for entry in entries)


def write(entries: list[Entry], charset: str, byte_order: str, fields: str = "") -> bytes:
    header = Entry(("",), (f"Content-Type: text/plain; charset={charset}\n{fields}",))
    keys, translations = zip(*sorted(pair(entry, charset) for entry in [header, *entries]), strict=True)
    count = len(keys)
    numbers = [_MAGIC, 0, count, _HEADER_SIZE, _HEADER_SIZE + 8 * count, 0, 0]
    body = b""
    for string in *keys, *translations:
        numbers += [len(string), _HEADER_SIZE + 16 * count + len(body)]
        body += string + b"\0"
    return struct.pack(f"{byte_order}{len(numbers)}I", *numbers) + body


def read(data: bytes) -> list[tuple[bytes, bytes]]:
    """The keys and translations after the header's, in the order of the file."""
    order = "<" if data[0] == _MAGIC & 0xFF else ">"
    count, *tables = struct.unpack_from(f"{order}3I", data, 8)

    def string(table: int, index: int) -> bytes:
        length, start = struct.unpack_from(f"{order}2I", data, table + 8 * index)
        return data[start : start + length] if data[start + length] == 0 else b"not terminated"

    return [(string(tables[0], index), string(tables[1], index)) for index in range(1, count)]


def compiled(entries: list[Entry], use_fuzzy: bool) -> list[Entry]:
    """What `write_mo` keeps. A plural form with no translation is given its msgid."""
    return [
        Entry(
            entry.ids,
            tuple(string or entry.ids[min(index, 1)] for index, string in enumerate(entry.strings)),
            entry.context,
        )
        for entry in entries
        if (len(entry.ids) > 1 or entry.strings[0]) and (use_fuzzy or "fuzzy" not in entry.flags)
    ]


def disorder(keys: list[bytes], charset: str) -> str | None:
    """With no hash table, GNU gettext bisects the keys, so they must be in the order of their bytes."""
    singular = [key.partition(b"\0")[0] for key in keys]
    if singular == sorted(singular):
        return None
    by_id = [key.decode(charset).rpartition("\4")[::-2] for key in singular]
    return "sorted as text, by msgid before context" if by_id == sorted(by_id) else "other"
