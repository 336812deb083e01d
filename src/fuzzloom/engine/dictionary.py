"""One dictionary for libFuzzer, from a fuzzer's files."""

import codecs
import re
from collections.abc import Iterable
from pathlib import Path

from fuzzloom.errors import FuzzloomError

_ENTRY = re.compile(rb'[^"#]*"([^\\]|\\[\\"]|\\x[0-9a-fA-F]{2})+"')
_UNPRINTABLE = re.compile(rb"[^ -~]")  # libFuzzer refuses a whole dictionary for one of these


def dictionary_from(files: Iterable[Path]) -> bytes:
    return b"".join(entry + b"\n" for file in files for entry in _entries(file))


def _entries(file: Path) -> Iterable[bytes]:
    try:
        lines = file.read_bytes().removeprefix(codecs.BOM_UTF8).splitlines()
    except OSError as error:
        raise FuzzloomError(f"cannot read the dictionary {file}: {error.strerror}") from None
    for number, line in enumerate(map(bytes.strip, lines), 1):
        if _ENTRY.fullmatch(line):
            yield _UNPRINTABLE.sub(lambda byte: b"\\x%02x" % ord(byte[0]), line)
        elif line and not line.startswith(b"#"):
            raise FuzzloomError(
                f'{file}, line {number}: write "text" in quotes; the escapes are \\\\, \\" and \\xAB'
            )
