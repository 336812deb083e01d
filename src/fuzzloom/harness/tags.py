"""The first line of an input, which names the pattern that it belongs to."""

import re

from fuzzloom.harness.failure import PatternName

# A BOM and CRLF are what an editor adds to a tagged seed.
_TAG = re.compile(rb"(?:\xef\xbb\xbf)?#pattern=(\w+)\r?\n")


def tag_for(pattern: PatternName) -> bytes:
    return f"#pattern={pattern}\n".encode()


def split_tag(data: bytes) -> tuple[PatternName | None, bytes]:
    """The pattern that the input names, if any, and its payload."""
    match = _TAG.match(data)
    return (match[1].decode(), data[match.end() :]) if match else (None, data)
