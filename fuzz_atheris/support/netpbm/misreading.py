"""What netpbmfile makes of a file, with each of its known bugs as a switch."""

import math
import re
from itertools import takewhile

import numpy

from fuzz_atheris.support.netpbm import reference
from fuzz_atheris.support.netpbm.decoders import NETPBMFILE, NETPBMFILE_MAX_HEADER, Decoded, Frame
from fuzz_atheris.support.netpbm.reference import BILEVEL, COMMENT, PLAIN, RAW, Image
from fuzz_common import Quirks, attempt, explain

_WORD = re.compile(rb"\s*+(?:(\d++)(?=[\s#])|#[^\n]*\n?)")
_LINE_END = re.compile(rb"\r\n?|\n")


def blame(data: bytes, outcome: Decoded | Exception) -> str | None:
    """The known bug that gives exactly this outcome, if there is one."""

    def model(quirks: Quirks) -> object:
        return attempt(lambda: _read(data, quirks), ValueError, ArithmeticError)

    return explain(outcome, model, "") if data[:2] in PLAIN + RAW else None


def shortage(stored: bytes, size: int, shape: tuple[int, int, int]) -> object:
    """numpy's error for a raster that is less than one frame of samples of that size."""
    return attempt(
        lambda: numpy.frombuffer(stored, f"u{size}").reshape(-1, *shape).reshape(shape), ValueError
    )


def _read(data: bytes, quirks: Quirks) -> object:
    magic = data[:2]
    fields, start = _header(data[:NETPBMFILE_MAX_HEADER], quirks)
    width, height, maxval = (*fields, 1)[:3]
    if maxval >> 32:
        raise ValueError(f"self.maxval={maxval} out of range")
    depth, size, stored = reference.depth_of(magic), reference.sample_bytes(maxval), data[start:]
    shape = (height, (width + 7) // 8 if magic == b"P4" else width, depth)
    count, announced = math.prod(shape), 1
    if magic in PLAIN:
        stored = numpy.array(_plain_words(magic, stored, count, quirks), f">u{size}").tobytes()
    frames = len(stored) // (count * size)
    if not frames:
        # An empty raster gets as far as having its bits unpacked.
        return shortage(stored, size, shape if stored else (height, width, depth))
    if magic in RAW:
        if frames > 1 and not quirks.bug("the file holds several images"):
            stored, frames = stored[: count * size], 1
        lost = start - len(data[:start].decode(errors="ignore"))
        extra = lost if lost and quirks.bug("a comment is not ASCII") else 0
        announced = (len(stored) + extra) // (count * size)
    planes = numpy.frombuffer(stored, f">u{size}", frames * count).reshape(frames, *shape)
    if magic == b"P4":
        planes = numpy.unpackbits(planes, axis=2, count=width)
    rows = (planes != 0 if magic in BILEVEL else planes).reshape(frames, -1).tolist()
    labels = NETPBMFILE.labels(Image(magic, width, height, maxval, ()))
    return Decoded(tuple(Frame(width, height, labels, tuple(row)) for row in rows), announced)


def _header(head: bytes, quirks: Quirks) -> tuple[tuple[int, ...], int]:
    """The fields, and where the raster starts. No place is tried twice, so this cannot hang."""
    wanted = 2 if head[:2] in BILEVEL else 3
    pending: list[tuple[int, tuple[int, ...], bool]] = [(2, (), False)]
    tried = set()
    while pending:
        at, fields, after_comment = pending.pop()
        if (at, len(fields)) in tried or not (word := _WORD.match(head, at)):
            continue
        tried.add((at, len(fields)))
        spaced = word[0][:1].isspace()
        if word[1] and (spaced or after_comment):
            if len(fields) + 1 < wanted:
                pending.append((word.end(), (*fields, int(word[1])), False))
            elif head[word.end() :][:1].isspace():
                return (*fields, int(word[1])), word.end() + 1
        elif not word[1]:
            gap = "whitespace parts two comments" if spaced else "a comment touches a field"
            if spaced == after_comment and quirks.bug(gap):
                continue
            ends = [end.end() for end in _LINE_END.finditer(head, head.index(b"#", at), word.end())]
            runs_on = len(ends) > 1 and quirks.bug("a comment ends with CR")
            pending += [(end, fields, True) for end in (ends if runs_on else ends[:1])]
    raise ValueError(f"not a Netpbm file:\n{head[:16]!r}")


def _plain_words(magic: bytes, raster: bytes, count: int, quirks: Quirks) -> list[bytes]:
    """The words that are taken for samples, as far as they fill whole frames."""
    bits, words = magic == b"P1", COMMENT.sub(b" ", raster).split()
    letters = re.findall(rb".", b"".join(words)) if bits else []
    is_sample = {b"0", b"1"}.__contains__ if bits else bytes.isdigit
    due = list(takewhile(is_sample, letters if bits else words))[:count]
    packed = bits and raster.strip()[1:2] in {b"0", b"1"}
    taken = list(filter(is_sample, letters) if packed else filter(bytes.isdigit, words))
    if taken[:count] != due and not quirks.bug(
        "a plain bitmap spaces only some bits"
        if len(due) == count
        else "the raster holds a word that is no sample"
    ):
        return due
    frames = len(taken) // count
    if bits and frames > 1 and not quirks.bug("junk follows a plain bitmap"):
        frames = 1
    return taken[: max(1, frames) * count]
