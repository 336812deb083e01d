"""A strict decoder and encoder for P1 to P6, after the manual pages pbm(5), pgm(5) and ppm(5)."""

import re
from dataclasses import dataclass
from enum import StrEnum

PLAIN = (b"P1", b"P2", b"P3")
RAW = (b"P4", b"P5", b"P6")
BILEVEL = (b"P1", b"P4")
COLOUR = (b"P3", b"P6")
# PAM, XV, PFM, PGX and Pillow's own formats.
_RELATIVES = (b"P7", b"PF", b"Pf", b"PG", b"P0", b"Py")

COMMENT = re.compile(rb"#[^\r\n]*[\r\n]?")
GAP = re.compile(rb"(?:\s+|#[^\r\n]*[\r\n]?)*+")
_TOKEN = re.compile(rb"[^\s#]*")
_USUAL_SAMPLE = re.compile(rb"(\d{1,9})[ \t\r\n]++(?![#\v\f])")
_WORD_GOES_ON = re.compile(rb"(?:#[^\r\n]*[\r\n])++\S")
_MAX_DIGITS = 4000  # `int` refuses not many more


class Flaw(StrEnum):
    MAGIC = "no magic number"
    NO_GAP = "no whitespace after the magic number"
    TRUNCATED = "the file ends early"
    FIELD = "a header field is not a number"
    SAMPLE = "a sample is not a number"
    BIT = "a plain bit is not 0 or 1"
    FIELD_UNDERSCORE = "a header field holds an underscore"
    SAMPLE_UNDERSCORE = "a sample holds an underscore"
    NEGATIVE = "a number is negative"
    # With these flaws it is still plain what the pixels are.
    SIGN = "a number has a sign"
    MAXVAL = "maxval is out of range"
    RAW_ABOVE_MAXVAL = "a raw sample is above maxval"
    PLAIN_ABOVE_MAXVAL = "a plain sample is above maxval"
    RASTER_COMMENT = "a comment is in the raster"
    UNENDED = "no whitespace after the last sample"
    TRAILING = "data after the last image"


@dataclass(frozen=True)
class Image:
    magic: bytes
    width: int
    height: int
    maxval: int
    samples: tuple[int, ...]  # as stored: in a bilevel image, 1 is black

    @property
    def depth(self) -> int:
        return depth_of(self.magic)


@dataclass(frozen=True)
class Valid:
    images: tuple[Image, ...]


@dataclass(frozen=True)
class Invalid:
    flaws: tuple[Flaw, ...]
    first: Image | None = None  # what a lenient decoder may make of the first image


@dataclass(frozen=True)
class Unspecified:
    reason: str


Reading = Valid | Invalid | Unspecified


def depth_of(magic: bytes) -> int:
    return 3 if magic in COLOUR else 1


def sample_bytes(maxval: int) -> int:
    """Four bytes is netpbmfile's extension, for a maxval that the format does not allow."""
    return 1 if maxval < 256 else 2 if maxval < 65536 else 4


def header_fields(image: Image) -> list[int]:
    return [image.width, image.height] + ([] if image.magic in BILEVEL else [image.maxval])


def raster(image: Image) -> bytes:
    if image.magic in PLAIN:
        return b"".join(b"%d\n" % sample for sample in image.samples)
    if image.magic != b"P4":
        return b"".join(sample.to_bytes(sample_bytes(image.maxval)) for sample in image.samples)
    bits, size = "".join(map(str, image.samples)), (image.width + 7) // 8
    rows = [bits[start : start + image.width] for start in range(0, len(bits), image.width)]
    return b"".join(int(row.ljust(8 * size, "0"), 2).to_bytes(size) for row in rows)


def encode(image: Image) -> bytes:
    return image.magic + b"".join(b" %d" % field for field in header_fields(image)) + b"\n" + raster(image)


def decode(data: bytes) -> Reading:
    if data.startswith(_RELATIVES):
        return Unspecified("another format")
    first = _Reader(data, 0)
    try:
        images = [first.image()]
    except _OpenError as error:
        return Unspecified(str(error))
    except _BrokenError:
        return Invalid(tuple(first.flaws))
    flaws, position = first.flaws, first.position
    while position < len(data):
        following = _Reader(data, position)
        try:
            images.append(following.image())
        except _OpenError as error:
            return Unspecified(str(error))
        except _BrokenError:
            pass
        # A file holds one kind of image, and several only if they are raw.
        if following.flaws or images[-1].magic != images[0].magic or images[0].magic in PLAIN:
            flaws.append(Flaw.TRAILING)
            break
        position = following.position
    return Invalid(tuple(flaws), images[0]) if flaws else Valid(tuple(images))


class _OpenError(Exception):
    """The manual pages contradict each other or Netpbm's own library, or say nothing."""


class _BrokenError(Exception):
    """There is no telling what the pixels are."""


class _Reader:
    """Reads one image."""

    def __init__(self, data: bytes, position: int) -> None:
        self.data = data
        self.position = position
        self.flaws: list[Flaw] = []

    def image(self) -> Image:
        magic = self._take(2)
        if magic not in PLAIN + RAW:
            raise self._broken(Flaw.MAGIC)
        width, height = self._field(), self._field()
        maxval = 1 if magic in BILEVEL else self._field()
        if self._take(1) in b"#\v\f":
            raise _OpenError("a comment, VT or FF ends the header")
        if not width or not height:
            raise _OpenError("an image with no pixels")
        if not 0 < maxval < 65536:
            self.flaws.append(Flaw.MAXVAL)
        count = width * height * depth_of(magic)
        if magic == b"P1":
            samples = self._plain_bits(count)
        elif magic == b"P4":
            samples = self._raw_bits(width, height)
        elif magic in PLAIN:
            samples = self._plain_samples(count)
        else:
            samples = self._raw_samples(count, sample_bytes(maxval))
        if max(samples) > maxval:
            self.flaws.append(Flaw.PLAIN_ABOVE_MAXVAL if magic in PLAIN else Flaw.RAW_ABOVE_MAXVAL)
        return Image(magic, width, height, maxval, tuple(samples))

    def _field(self) -> int:
        gap = self._gap()
        if not gap and self.position < len(self.data):
            raise self._broken(Flaw.NO_GAP)
        if gap and not COMMENT.sub(b"", gap):
            raise _OpenError("only a comment parts two fields")
        return self._number(Flaw.FIELD)

    def _raw_bits(self, width: int, height: int) -> list[int]:
        rows = [self._take((width + 7) // 8) for _ in range(height)]
        return [row[x // 8] >> (7 - x % 8) & 1 for row in rows for x in range(width)]

    def _raw_samples(self, count: int, size: int) -> list[int]:
        stored = self._take(count * size)
        return [int.from_bytes(stored[start : start + size]) for start in range(0, len(stored), size)]

    def _plain_bits(self, count: int) -> list[int]:
        bits = []
        for _ in range(count):
            self._raster_gap()
            bit = self._take(1)
            if bit not in b"01":
                raise self._broken(Flaw.BIT)
            bits.append(int(bit))
        if self.data[self.position : self.position + 1].strip():
            self.flaws.append(Flaw.TRAILING)
        self.position = len(self.data)  # any junk may follow, if it starts with whitespace
        return bits

    def _plain_samples(self, count: int) -> list[int]:
        samples = []
        self._raster_gap()
        for _ in range(count):
            if usual := _USUAL_SAMPLE.match(self.data, self.position):
                samples.append(int(usual[1]))
                self.position = usual.end()
                continue
            samples.append(self._number(Flaw.SAMPLE))
            gap = self._raster_gap()
            if not gap:
                self.flaws.append(Flaw.UNENDED)
            elif not COMMENT.sub(b"", gap):
                raise _OpenError("only a comment parts two samples")
        return samples

    def _raster_gap(self) -> bytes:
        gap = self._gap()
        if b"#" in gap and Flaw.RASTER_COMMENT not in self.flaws:
            self.flaws.append(Flaw.RASTER_COMMENT)
        return gap

    def _gap(self) -> bytes:
        gap = self._match(GAP)
        if COMMENT.sub(b"", gap).strip(b" \t\r\n"):
            raise _OpenError("VT or FF as whitespace")
        return gap

    def _number(self, otherwise: Flaw) -> int:
        token = self._match(_TOKEN)
        if not token:
            raise self._broken(Flaw.TRUNCATED)
        if _WORD_GOES_ON.match(self.data, self.position):
            raise _OpenError("a comment inside a word")
        if len(token) > _MAX_DIGITS:
            raise _OpenError("a number of thousands of digits")
        if token.isdigit():
            return int(token)
        if not re.fullmatch(rb"[-+]?\d+(_\d+)*", token):
            raise self._broken(otherwise)
        if b"_" in token:
            raise self._broken(Flaw.FIELD_UNDERSCORE if otherwise is Flaw.FIELD else Flaw.SAMPLE_UNDERSCORE)
        if int(token) < 0:
            raise self._broken(Flaw.NEGATIVE)
        self.flaws.append(Flaw.SIGN)
        return int(token)

    def _match(self, pattern: re.Pattern[bytes]) -> bytes:
        found = pattern.match(self.data, self.position)
        assert found, "both patterns match the empty string"
        self.position = found.end()
        return found[0]

    def _take(self, count: int) -> bytes:
        if self.position + count > len(self.data):
            raise self._broken(Flaw.TRUNCATED)
        self.position += count
        return self.data[self.position - count : self.position]

    def _broken(self, flaw: Flaw) -> _BrokenError:
        self.flaws.append(flaw)
        return _BrokenError()
