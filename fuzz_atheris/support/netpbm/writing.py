"""What to give the two writers, and what their files must then hold."""

import io
import math
import struct
from dataclasses import dataclass
from typing import Any

import netpbmfile
import numpy
from PIL import Image as Pillow

from fuzz_atheris.support.netpbm import build, reference, relatives
from fuzz_atheris.support.netpbm.reference import BILEVEL, PLAIN, Image, Reading, Unspecified
from fuzz_common import Draws, Quirks, attempt, explain
from fuzzloom.oracles.quirks import comparable
from fuzzloom.values import text

_DTYPES = ("u1", "<u2", ">u2", "<i2", ">i2", "i1", "<u4", "<i4", "<i8", "?")
_TUPLE_TYPES = ("GRAYSCALE", "GRAYSCALE_ALPHA", "RGB", "RGB_ALPHA")


def pillow_picture(draws: Draws) -> tuple[Pillow.Image, Image | bytes]:
    """A picture, and the image that saving it must give; for PFM, which the reference lacks, the bytes."""
    mode, (width, height) = draws.choice(("L", "1", "RGB", "RGBA", "I", "I;16", "F")), build.size(draws)
    count, size = width * height, (width, height)
    if mode == "F":
        values = relatives.floats(draws, count)
        stored = struct.pack(f"<{count}f", *relatives.bottom_up(values, width))
        return Pillow.frombytes(
            mode, size, struct.pack(f"{count}f", *values)
        ), b"Pf\n%d %d\n-1.0\n" % size + stored
    if mode == "1":
        bits = build.samples(draws, count, 0, 1)
        shown = bytes(0 if black else 255 for black in bits)
        return Pillow.frombytes(mode, size, shown, "raw", "1;8"), Image(b"P4", width, height, 1, bits)
    if mode.startswith("I"):
        grays = build.samples(draws, count, 0, 65535)
        stored = struct.pack(f"{count}i" if mode == "I" else f"<{count}H", *grays)
        return Pillow.frombytes(mode, size, stored), Image(b"P5", width, height, 65535, grays)
    samples = build.samples(draws, count * len(mode), 0, 255)
    opaque = tuple(value for index, value in enumerate(samples) if index % len(mode) < 3)
    magic = b"P5" if mode == "L" else b"P6"
    return Pillow.frombytes(mode, size, bytes(samples)), Image(magic, width, height, 255, opaque)


def save_with_pillow(picture: Pillow.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "PPM")
    return file.getvalue()


def convert_with_netpbmfile(data: bytes, magic: bytes, *, cached: bool) -> bytes:
    file, options = io.BytesIO(), dict[str, Any](magicnumber=magic.decode())
    with netpbmfile.NetpbmFile(io.BytesIO(data)) as source:
        if cached:
            source.asarray(cache=True).fill(0)  # a copy, so the image must not change
        source.write(file, **options)
    return file.getvalue()


@dataclass(frozen=True)
class Job:
    """The arguments of one call to `netpbmfile.imwrite`."""

    array: Any
    options: dict[str, Any]

    @property
    def samples(self) -> tuple[int, ...]:
        return tuple(self.array.ravel().tolist())

    @property
    def fits(self) -> bool:
        """Whether the format and maxval that were asked for can hold the samples."""
        magic, samples = self.options["magicnumber"], self.samples
        maxval = self.options["maxval"] or (1 if magic in {"P1", "P4"} else (1 << 32) - 1)
        # PGX takes its sign from the array's type.
        if min(samples) < 0 or (magic == "PG" and self.array.dtype.kind == "i"):
            maxval = min(maxval, (1 << 31) - 1)
            return magic in {"PG", None} and -maxval - 1 <= min(samples) and max(samples) <= maxval
        return max(samples) <= maxval

    def write(self) -> bytes:
        file = io.BytesIO()
        netpbmfile.imwrite(file, self.array, **self.options)
        return file.getvalue()

    def read_back(self, data: bytes) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """The shape and samples, as netpbmfile reads them."""
        array = netpbmfile.imread(io.BytesIO(data), byteorder=self.options["byteorder"])
        return array.shape, tuple(array.ravel().tolist())

    def as_read(self, data: bytes) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """What `read_back` must give. PGX has no colour, so a third axis counts frames, and one is none."""
        shape = self.array.shape
        one_frame = data.startswith(b"PG") and len(shape) == 3 and shape[0] == 1
        return shape[one_frame:], self.samples

    def expected_image(self, written: Image) -> Image:
        """The image that was asked for. What was left to the writer is taken from `written`."""
        magic = (self.options["magicnumber"] or "").encode() or written.magic
        height, width = self.array.shape[:2]
        return Image(magic, width, height, self.options["maxval"] or written.maxval, self.samples)

    def is_standard(self, reading: Reading) -> bool:
        """Whether the file claims to be P1 to P6 with none of netpbmfile's extensions."""
        wide = (self.options["maxval"] or max(self.samples)) > 65535
        return not (wide or self.options["byteorder"] == "<" or reading == Unspecified("another format"))

    def blame(self, data: bytes | Exception, read: object = None) -> str:
        """The known bug that gives exactly this refusal, or this file and this reading; else the format."""
        actual = data if isinstance(data, Exception) else (data, comparable(read))
        known = explain(actual, lambda quirks: attempt(lambda: self._imitate(quirks), ValueError), "")
        return known or str(self.options["magicnumber"])

    def _imitate(self, quirks: Quirks) -> tuple[bytes, object] | None:
        """The file and what is read back from it. None stands for a refusal that is right."""
        samples, maxval = self.samples, self.options["maxval"] or self._derived_maxval(quirks)
        height, width, depth = (*self.array.shape, 1)[:3]
        usual = {1: "P5" if maxval > 1 else "P4", 3: "P6"}.get(depth, "P7")
        magic = (self.options["magicnumber"] or ("PG" if min(samples) < 0 else usual)).encode()
        signed = magic == b"PG" and self.array.dtype.kind == "i"
        if not self.fits and not quirks.bug(
            "a bit is above 1" if magic in BILEVEL else "a sample is above maxval"
        ):
            return None
        if magic in BILEVEL:
            samples = tuple(int(sample > 0) for sample in samples)
        size = reference.sample_bytes(maxval << signed)
        least = -signed << 8 * size - 1
        if not least <= min(samples) <= max(samples) < least + 256**size:
            raise ValueError(f"data samples out of range for maxval={maxval}")
        if magic == b"PG":
            return self._pgx(maxval.bit_length() + signed, size, quirks, signed=signed)
        image = Image(magic, width, height, maxval, samples)
        if magic in PLAIN:
            raster = (b" ".join([b"%d"] * depth) + b"\n") * (width * height) % samples
        elif self.options["byteorder"] == "<":
            raster = b"".join(sample.to_bytes(size, "little") for sample in samples)
        else:
            raster = reference.raster(image)
        return self._header(image, depth, quirks) + raster, (self.array.shape, samples)

    def _derived_maxval(self, quirks: Quirks) -> int:
        samples, least = self.samples, -1 << 8 * self.array.itemsize - 1
        overflows = least in samples and quirks.bug("the least value of a signed type")
        peak = max(sample if overflows and sample == least else abs(sample) for sample in samples)
        if peak == 1 or set(samples) == {0}:
            return 1
        if peak == -min(samples) == 1 << 31 and not quirks.bug("the least 32-bit value is given 33 bits"):
            return (1 << 31) - 1
        return max(255, (1 << math.ceil(math.log2(peak + 1))) - 1)

    def _header(self, image: Image, depth: int, quirks: Quirks) -> bytes:
        comment = (self.options["comment"] or "").partition("\n")[0].strip().encode("ascii", "replace")[:66]
        if b"\r" in comment and not quirks.bug("the comment holds a CR"):
            comment = comment.partition(b"\r")[0]
        start = image.magic + (b"\n# %b\n" % comment if comment else b"\n" if image.magic == b"P7" else b" ")
        if image.magic != b"P7":
            return start + b" ".join(b"%d" % field for field in reference.header_fields(image)) + b"\n"
        kind = _TUPLE_TYPES[depth - 1].replace("GRAYSCALE", "BLACKANDWHITE", image.maxval == 1)
        fields = f"HEIGHT {image.height}\nWIDTH {image.width}\nDEPTH {depth}\nMAXVAL {image.maxval}\n"
        return start + f"{fields}TUPLTYPE {kind}\nENDHDR\n".encode()

    def _pgx(self, bits: int, size: int, quirks: Quirks, *, signed: bool) -> tuple[bytes, object]:
        order = "<" if self.array.dtype.byteorder in "<=" else ">"
        swapped = order == "<" and not signed and quirks.bug("PGX from unsigned native integers")
        kind, (height, width) = f"{'i' if signed else 'u'}{size}", self.array.shape[-2:]
        raster = self.array.astype((">" if swapped else order) + kind).tobytes()
        header = f"PG {'LM' if order == '<' else 'ML'} {'-' * signed}{bits} {width} {height}\n".encode()
        read = self.as_read(header)[0], tuple(numpy.frombuffer(raster, order + kind).tolist())
        return header + raster, repr(ValueError(f"bitdepth={bits} out of range")) if bits > 32 else read


def netpbmfile_job(draws: Draws) -> Job:
    magic = draws.choice((None, "P5", "P6", "P2", "P3", "P1", "P4", "P7", "PG"))
    dtype, (width, height) = numpy.dtype(draws.choice(_DTYPES)), build.size(draws)
    depths = {None: (1, 3, 4), "P7": (1, 2, 3, 4), "P3": (3,), "P6": (3,)}.get(magic, (1,))
    depth = draws.choice(depths)
    bilevel = magic in {"P1", "P4"}
    maxval = 1 if bilevel else draws.integer_near(1, (1 << 31) - 1, 255, 65535, 127, 32767)
    lo, hi = (0, 1) if dtype.kind == "b" else (int(numpy.iinfo(dtype).min), int(numpy.iinfo(dtype).max))
    strays = [n for n in (maxval + 1, -1, 128, -129, 256, 32768, -32769, 65536, lo, hi) if lo <= n <= hi]
    stray = draws.choice(strays) if draws.one_in(4) else None
    lo, hi = max(lo, -maxval - 1 if magic == "PG" else 0), min(hi, maxval)
    options = {
        "magicnumber": magic,
        "maxval": draws.choice((maxval, None)),
        "byteorder": draws.choice((None, ">", "<")) if magic in {"P5", "P6"} else None,
        "comment": text.text(draws, 4, "\n\r# 1") * draws.choice((1, 1, 30)) if draws.boolean() else None,
    }
    values = build.samples(draws, width * height * depth, lo, hi, maxval)
    if stray is not None:
        values = (*values[1:], stray)
    shape = (height, width, depth) if depth > 1 else (height, width)
    return Job(numpy.array(values, dtype).reshape(shape), options)
