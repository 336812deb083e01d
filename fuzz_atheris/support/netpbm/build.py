"""Images, and the many ways to write one down, rightly or not."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import cycle, islice
from random import Random

from fuzz_atheris.support.netpbm import reference
from fuzz_atheris.support.netpbm.reference import BILEVEL, PLAIN, RAW, Image
from fuzz_common import Draws
from fuzzloom.values import text

_SPACES = (b" ", b"\n", b"\t", b"\r", b"\r\n")
_NUMBER_SYNTAX = "+-_.,eExX#"
_NOTATIONS = (
    "+{}",
    "{}.",
    "{}.0",
    "{}e0",
    "{:#x}",
    "{:#o}",
    "{:#b}",
    "{:05_}",
    "{:05,}",
    "{}L",
    "{}\0",
    "\x1c{}",
)
_MOST_DRAWN = 12
_MAGIC_NUMBERS = (
    *PLAIN,
    *RAW,
    b"P7",
    b"P7 332",
    b"Pf",
    b"PF",
    b"PF4",
    b"PG",
    b"P0CMYK",
    b"PyP",
    b"PyRGBA",
    b"PyCMYK",
)
_WORDS = (*_SPACES, b"\v", b"\f", b"", b"#\n", *b"0 1 2 8 255 256 65535 65536 -1 1.0 nan inf".split())


def samples(draws: Draws, count: int, lo: int, hi: int, *edges: int) -> tuple[int, ...]:
    """A few drawn values, repeated to fill the image, so that a large one costs few bytes."""
    how_many = min(count, _MOST_DRAWN - draws.integer(0, _MOST_DRAWN - 1))
    if hi - lo == 1:
        bits = draws.integer(0, 0xFFFF)
        drawn = [lo + (bits >> place & 1) for place in range(how_many)]
    else:
        drawn = [draws.integer_near(lo, hi, *edges) for _ in range(how_many)]
    return tuple(islice(cycle(drawn), count))


def size(draws: Draws) -> tuple[int, int]:
    """Mostly tiny; sometimes wide enough for a row of bits to fill two bytes and start a third."""
    return draws.choice((1, 2, 3, 4, 1, 2, 5, 7, 8, 9, 10, 16, 17)), draws.choice((1, 2, 1, 3, 4))


def image(draws: Draws, magics: Sequence[bytes] = PLAIN + RAW) -> Image:
    magic = draws.choice(magics)
    width, height = size(draws)
    maxval = 1 if magic in BILEVEL else draws.integer_near(1, 65535, 255, 255, 256)
    count = width * height * reference.depth_of(magic)
    # The bytes that a careless reader takes for whitespace or a comment.
    return Image(magic, width, height, maxval, samples(draws, count, 0, maxval, *b"\n\r #"))


def comment(draws: Draws) -> bytes:
    style = draws.integer(0, 63)
    if style > 47:
        body = draws.take(draws.integer(0, 8))
    else:
        body = bytes(draws.choice(b"a 1#\t0P") for _ in range(style % 4))
    return b"#" + body.translate(None, b"\r\n") + draws.choice((b"\n", b"\n", b"\r\n", b"\r"))


def gap(draws: Draws, *, comments: bool) -> bytes:
    """What parts two tokens. There is always whitespace in it that belongs to no comment."""
    style = draws.integer(0, 15)
    if style < 10:
        return _SPACES[style % len(_SPACES)]
    items = [
        comment(draws) if comments and draws.boolean() else draws.choice(_SPACES) for _ in range(style // 4)
    ]
    items.insert(draws.choice((0, 0, 0, 1, 2)), draws.choice(_SPACES))
    return b"".join(items)


def tokens(draws: Draws, picture: Image, *, raster_comments: bool = False) -> list[bytes]:
    """The file in pieces: the magic number, then a gap and a number in turn, then a raw raster if any."""
    pieces = [picture.magic]
    for field in reference.header_fields(picture):
        pieces += [gap(draws, comments=True), _zeros(draws) + b"%d" % field]
    delimiter = draws.choice(_SPACES)[:1]
    if picture.magic in RAW:
        return [*pieces, delimiter, _raw_raster(draws, picture)]
    bits = picture.magic == b"P1"
    gaps = [
        b"" if bits and draws.boolean() else gap(draws, comments=raster_comments) for _ in draws.times(1, 3)
    ]
    pieces.append(delimiter + draws.choice((b"", gaps[-1])))
    zeros = b"" if bits else _zeros(draws)
    for sample, after in zip(picture.samples, cycle(gaps)):
        pieces += [zeros + b"%d" % sample, after]
    return pieces


def valid_file(draws: Draws, picture: Image) -> bytes:
    data = b"".join(tokens(draws, picture))
    if picture.magic == b"P1" and draws.one_in(8):
        return data + b"\n" + draws.take(draws.integer(1, 8))
    return data


def damaged_file(draws: Draws) -> bytes:
    """A valid file in which one piece is changed."""
    where, harm = draws.integer(0, 15), draws.integer(0, 9)
    picture = image(draws)
    if harm < 3:
        new = b"%d" % draws.integer_near(-2, 1 << 65, picture.maxval, 256, 65536, 1 << 32)
    elif harm < 5:
        new = text.character(draws, _NUMBER_SYNTAX).encode()
    elif harm < 7:
        new = draws.choice(_NUMBER_SYNTAX).encode()
    else:
        new = draws.take(1) * draws.integer_near(0, 24, 10) if harm == 7 else draws.take(draws.integer(0, 16))
    cut = draws.integer(0, 3)
    pieces = tokens(draws, picture)
    # Most damage goes to the numbers, which are the even pieces.
    index = (2 * where if where < 12 else 2 * (where - 12) + 1) % len(pieces)
    old = pieces[index]
    pieces[index] = old[:cut] + new + old[cut:] if 3 <= harm < 7 else new
    return b"".join(pieces)


def past_limit(draws: Draws) -> bytes:
    """A file in which one sample, or maxval, is the first number that is not allowed."""
    where, picture = draws.integer(0, 15), image(draws, (b"P2", b"P3", b"P5", b"P6"))
    values, maxval = list(picture.samples), picture.maxval
    if where > 11:
        maxval = draws.choice((0, 65536))
        values = [min(value, maxval) for value in values]
    elif picture.magic in PLAIN or maxval not in {255, 65535}:
        values[where % len(values)] = maxval + 1
    return reference.encode(replace(picture, maxval=maxval, samples=tuple(values)))


def respelled_file(draws: Draws) -> bytes:
    """A valid file in which one number keeps its value, in a notation that the format does not have."""
    where, notation, picture = draws.integer(0, 11), draws.choice(_NOTATIONS), image(draws)
    numbers: list[object] = [
        *reference.header_fields(picture),
        *(picture.samples if picture.magic in PLAIN else ()),
    ]
    where %= len(numbers)
    numbers[where] = notation.format(numbers[where])
    raster = b"" if picture.magic in PLAIN else reference.raster(picture)
    return picture.magic + "".join(f" {number}" for number in numbers).encode() + b"\n" + raster


def huge_header(draws: Draws, max_pixels: int) -> tuple[bytes, int]:
    """A header, and how many pixels it declares: about `max_pixels`, or where integers overflow."""
    magic = draws.choice(PLAIN + RAW)
    one = draws.integer_near(1, 1 << 65, max_pixels, 1 << 31, 1 << 32, 1 << 63)
    other = draws.choice((1, 2, max(1, max_pixels // one), one))
    width, height = draws.shuffled((one, other))
    maxval = b"" if magic in BILEVEL else b" %d" % draws.choice((255, 1, 65535))
    return b"%b %d %d%b\n" % (magic, width, height, maxval), width * height


def mutate(payload: bytes, rng: Random) -> bytes:
    """Change the magic number, or put another word in the place of one."""
    words = re.split(rb"(\s+)", payload)
    index = rng.randrange(min(len(words), 24))
    words[index] = rng.choice(_WORDS if index else _MAGIC_NUMBERS)
    return b"".join(words)


def _zeros(draws: Draws) -> bytes:
    return b"0" * max(0, draws.integer(0, 63) - 53)


def _raw_raster(draws: Draws, picture: Image) -> bytes:
    stored = bytearray(reference.raster(picture))
    if picture.magic == b"P4":
        row = (picture.width + 7) // 8
        unused_bits = draws.integer(0, (1 << -picture.width % 8) - 1)
        for end in range(row - 1, len(stored), row):
            stored[end] |= unused_bits
    return bytes(stored)
