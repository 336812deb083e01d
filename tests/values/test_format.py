"""Stored corpora and findings depend on what each byte means. A failure here is fixed in the builder."""

import json
from hashlib import sha256, shake_128
from pathlib import Path

import pytest

from fuzz_common import Draws
from tests.values.kinds import KINDS, spelled

PINNED = json.loads(Path(__file__).with_name("format.json").read_bytes())


def digest(kind):
    """Of the values, and of the bytes that they take, for every first byte and for each byte after a flag."""
    seen = sha256()
    for number in range(512):
        start = bytes([number] if number < 256 else [1, number - 256])
        draws = Draws(start + shake_128(start).digest(48))
        seen.update(ascii((spelled(draws.draw(kind)), draws.appetite)).encode())
    return seen.hexdigest()[:16]


# How Python parses a Windows path has changed, and the POSIX path pins the same builder.
@pytest.mark.parametrize("name", [name for name in KINDS if name != "windows path"])
def test_each_type_reads_what_it_always_did(name):
    assert digest(KINDS[name]) == PINNED[name]


@pytest.mark.parametrize(
    ("payload", "kind", "value"),
    [
        (b"\x13", int, 10),
        (b"\x88\x07\xcf", int, 1000),
        (b"\x40\x05", float, 1.5),
        (b"h\xc3\xa9\x01\xc0\0", str, "hé0\0"),
        (b"\x02\0\xff", bytes, b"\0\xff"),
        (b"\1\1\1\2\0", list[int], [1, -1]),
        (b"\1k\0\1\5\0", dict[str, int | None], {"k": 3}),
    ],
)
def test_examples(payload, kind, value):
    draws = Draws(payload)
    assert (draws.draw(kind), draws.appetite) == (value, len(payload))
