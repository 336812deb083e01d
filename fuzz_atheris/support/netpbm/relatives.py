"""Files of the formats beside P1 to P6, each with the result that it has by construction."""

import re
import struct
from typing import NamedTuple

from fuzz_atheris.support.netpbm import build, misreading, reference
from fuzz_atheris.support.netpbm.decoders import NETPBMFILE, PILLOW, Decoder, Frame
from fuzz_common import Draws
from fuzzloom.values import text

_ANYMAP = "image/x-portable-anymap"
_PILLOW_MODES = {b"P0CMYK": ("CMYK", 4), b"PyCMYK": ("CMYK", 4), b"PyRGBA": ("RGBA", 4), b"PyP": ("P", 1)}
_FLOAT_DEPTHS = {"Pf": 1, "PF": 3, "PF4": 4}


class Sample(NamedTuple):
    format: str
    decoder: Decoder
    data: bytes
    frame: Frame

    def blame(self, outcome: object) -> str:
        """The format, unless the outcome is exactly that of a raster whose first bytes went to the header."""
        if (self.format, self.decoder) == ("PFM", NETPBMFILE):
            width, height, _, values = self.frame
            raster, shape = self.data[-4 * len(values) :], (height, width, len(values) // (height * width))
            eaten = re.match(rb"\s*[\r\n]", raster)
            if eaten and repr(outcome) == repr(misreading.shortage(raster[eaten.end() :], 4, shape)):
                return "PFM whose raster starts with a line break"
        return self.format


def sample(draws: Draws) -> Sample:
    return draws.choice((_pam, _pillow_pfm, _netpbmfile_pfm, _pgx, _pillow_extension, _xv))(draws)


def floats(draws: Draws, count: int) -> tuple[float, ...]:
    """Values that 32 bits hold exactly."""
    return tuple(value / 64 for value in build.samples(draws, count, -(1 << 23), 1 << 23))


def bottom_up(values: tuple[float, ...], row: int) -> tuple[float, ...]:
    return tuple(
        value for start in reversed(range(0, len(values), row)) for value in values[start : start + row]
    )


def _labels(magic: str, maxval: int, kind: str, dtype: str, *shape: int) -> tuple[object, ...]:
    shape = shape if shape[2] > 1 else shape[:2]
    return magic, maxval, kind, dtype, shape, shape, "YXS"[: len(shape)]


def _pam(draws: Draws) -> Sample:
    (width, height), depth, maxval = build.size(draws), draws.integer(1, 5), draws.integer_near(1, 65535, 255)
    kinds = draws.many(0, 2, text.word, 4, "RGB_A1")
    lines = draws.shuffled([f"WIDTH {width}", f"HEIGHT {height}", f"DEPTH {depth}", f"MAXVAL {maxval}"])
    lines += [f"TUPLTYPE {kind}" for kind in kinds]
    lines.insert(draws.integer(0, len(lines)), draws.choice(("", "#", "# WIDTH 99")))
    values = build.samples(draws, width * height * depth, 0, maxval)
    stored = b"".join(value.to_bytes(reference.sample_bytes(maxval)) for value in values)
    data = "\n".join(["P7", *lines, "ENDHDR\n"]).encode() + stored
    labels = _labels("P7", maxval, " ".join(kinds), "u", height, width, depth)
    return Sample("PAM", NETPBMFILE, data, Frame(width, height, labels, values))


def _pfm(draws: Draws, magic: str) -> tuple[bytes, int, int, float, tuple[float, ...]]:
    (width, height), order = build.size(draws), draws.choice("<>")
    scale = draws.choice(("1.0", "1", "0.5", "2.5e2", "1E-3", "255.000"))
    values = floats(draws, width * height * _FLOAT_DEPTHS[magic])
    if draws.boolean():  # a first sample that could pass for more of the header
        lookalike = bytes(draws.choice(b"0e.# \t\r\n") for _ in range(4))
        values = (*struct.unpack(f"{order}f", lookalike), *values[1:])
    header = f"{magic}\n{width} {height}\n{'-' * (order == '<')}{scale}\n"
    return (
        header.encode() + struct.pack(f"{order}{len(values)}f", *values),
        width,
        height,
        float(scale),
        values,
    )


def _pillow_pfm(draws: Draws) -> Sample:
    data, width, height, scale, values = _pfm(draws, "Pf")
    return Sample("PFM", PILLOW, data, Frame(width, height, ("F", _ANYMAP, scale), bottom_up(values, width)))


def _netpbmfile_pfm(draws: Draws) -> Sample:
    """netpbmfile leaves the rows in the order of the file."""
    magic = draws.choice(tuple(_FLOAT_DEPTHS))
    data, width, height, _, values = _pfm(draws, magic)
    labels = _labels(magic, 0, "", "f", height, width, _FLOAT_DEPTHS[magic])
    return Sample("PFM", NETPBMFILE, data, Frame(width, height, labels, values))


def _pgx(draws: Draws) -> Sample:
    (width, height), bits = build.size(draws), draws.integer_near(2, 32, 8, 16)
    signed, big = draws.boolean(), draws.boolean()
    maxval = (1 << bits - signed) - 1
    values = build.samples(draws, width * height, -maxval - 1 if signed else 0, maxval)
    size = reference.sample_bytes((1 << bits) - 1)
    stored = b"".join(value.to_bytes(size, "big" if big else "little", signed=signed) for value in values)
    sign = "-" if signed else draws.choice(("", "+", "+ "))
    header = f"PG {'ML' if big else 'LM'} {sign}{bits} {width} {height}\n"
    labels = _labels("PG", maxval, "", "i" if signed else "u", height, width, 1)
    return Sample("PGX", NETPBMFILE, header.encode() + stored, Frame(width, height, labels, values))


def _pillow_extension(draws: Draws) -> Sample:
    magic, (width, height) = draws.choice(tuple(_PILLOW_MODES)), build.size(draws)
    mode, depth = _PILLOW_MODES[magic]
    maxval = draws.choice((255, 1, 3, 15, 51, 85))  # the divisors of 255 scale exactly
    values = build.samples(draws, width * height * depth, 0, maxval)
    data = b"%b %d %d %d\n%b" % (magic, width, height, maxval, bytes(values))
    scaled = tuple(value * 255 // maxval for value in values)
    return Sample(magic.decode(), PILLOW, data, Frame(width, height, (mode, _ANYMAP, None), scaled))


def _xv(draws: Draws) -> Sample:
    width, height = build.size(draws)
    packed = build.samples(draws, width * height, 0, 255)
    data = b"P7 332\n#END_OF_COMMENTS\n%d %d 255\n%b" % (width, height, bytes(packed))
    values = tuple(
        part for byte in packed for part in ((byte >> 5) * 36, (byte >> 2 & 7) * 36, (byte & 3) * 85)
    )
    labels = _labels("P7 332", 255, "RGB", "u", height, width, 3)
    return Sample("XV", NETPBMFILE, data, Frame(width, height, labels, values))
