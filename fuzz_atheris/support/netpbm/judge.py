"""Whether a decoder read a file as the reference does, and if not, which known bug gives just that answer."""

import re

from fuzz_atheris.support.netpbm import decoders, misreading, reference
from fuzz_atheris.support.netpbm.decoders import PILLOW, Decoded, Decoder, Frame, outcome_of
from fuzz_atheris.support.netpbm.reference import BILEVEL, COMMENT, Image, Invalid, Reading, Valid
from fuzz_common import attempt

Outcome = Decoded | Exception

_FIELD = reference.GAP.pattern + rb"[^\s#]*"
_BILEVEL_HEADER = re.compile(rb"(?s).{,2}(?:%b){2}" % _FIELD)
_HEADER = re.compile(rb"(?s).{,2}(?:%b){3}" % _FIELD)


def read(decoder: Decoder, data: bytes, reading: Reading) -> Outcome:
    """An arithmetic error counts as refusing a valid file, so that those known from bad files hide none."""
    accidents = [ArithmeticError] if isinstance(_lenient(reading), Valid) else []
    return attempt(lambda: outcome_of(decoder.read, data), *accidents)


def verdict(decoder: Decoder, data: bytes, reading: Reading, outcome: Outcome) -> str | None:
    """None if the decoder is right; else the known bug that gives exactly this outcome; else the symptom."""
    symptom = _fault(decoder, _lenient(reading), outcome)
    if symptom is None or (isinstance(outcome, ValueError) and _past_limit(decoder, data)):
        return None
    blame = _blame_pillow if decoder is PILLOW else misreading.blame
    return blame(data, outcome) or symptom


def block_cause(data: bytes, cut: int, whole: Outcome, in_blocks: Outcome) -> str:
    """Why `data` is read otherwise when one of Pillow's blocks ends `cut` bytes into its raster."""
    raster, reading = split(data)[1][1:], _lenient(reference.decode(data))
    before, after = raster[:cut], raster[cut:]
    if not re.search(rb"#[^\r\n]*\Z", before):
        return "outside a comment"
    swallowed = re.match(rb"\r[^\n]*\n|\n[^\r]*\r", after)
    first = reading.images[0] if isinstance(reading, Valid) else getattr(reading, "first", None)
    if swallowed and first and not _fault(PILLOW, reading, whole):
        left = COMMENT.sub(b"", before) + COMMENT.sub(b"", after[swallowed.end() :])
        if repr(in_blocks) == repr(_refusal_of_short_raster(first, left)):
            return "a comment ends with the block, and both CR and LF follow"
    return "inside a comment"


def split(data: bytes) -> tuple[bytes, bytes]:
    """The header as far as the end of its last field, and the rest."""
    found = (_BILEVEL_HEADER if data[:2] in BILEVEL else _HEADER).match(data)
    assert found, "every part of the pattern is optional"
    return found[0], data[found.end() :]


def _lenient(reading: Reading) -> Reading:
    """Both decoders set out to skip comments in a plain raster, and are held to that."""
    if isinstance(reading, Invalid) and reading.first and reading.flaws == (reference.Flaw.RASTER_COMMENT,):
        return Valid((reading.first,))
    return reading


def _fault(decoder: Decoder, reading: Reading, outcome: Outcome) -> str | None:
    """What the decoder did wrong, if anything."""
    if isinstance(reading, Valid):
        first = reading.images[0]
        if isinstance(outcome, Exception):
            too_large = first.width * first.height > decoder.max_pixels
            return None if too_large else f"refuses a valid {first.magic.decode()} file"
        for image, frame in zip(reading.images, outcome.frames, strict=False):
            if wrong := _difference(decoder, image, frame):
                return wrong
        if not 0 < len(outcome.frames) == outcome.announced_frames <= len(reading.images):
            return f"wrong number of {first.magic.decode()} frames"
    elif isinstance(reading, Invalid) and not isinstance(outcome, Exception):
        if unforgiven := [flaw for flaw in reading.flaws if flaw not in decoder.forgives]:
            return f"accepts a file where {unforgiven[0]}"
        assert reading.first, "no decoder forgives a flaw that leaves the pixels in doubt"
        return _difference(decoder, reading.first, outcome.frames[0])
    return None


def _difference(decoder: Decoder, image: Image, frame: Frame) -> str | None:
    if (frame.width, frame.height) != (image.width, image.height):
        return f"wrong {image.magic.decode()} size"
    if frame.labels != decoder.labels(image):
        return f"wrong {image.magic.decode()} description"
    return None if decoder.shows(image, frame.samples) else f"wrong {image.magic.decode()} pixels"


def _numbers(data: bytes) -> tuple[bytes, bytes]:
    """The part of the file that holds decimal numbers, and the rest."""
    return (data, b"") if data[:2] in {b"P2", b"P3"} else split(data)


def _past_limit(decoder: Decoder, data: bytes) -> bool:
    """The format has no such limits, but the decoders set them on purpose: past one, a refusal is right."""
    if decoder is PILLOW:
        return bool(re.search(rb"\d{11}", COMMENT.sub(b" ", _numbers(data)[0])))
    return len(split(data)[0]) >= decoders.NETPBMFILE_MAX_HEADER


def _blame_pillow(data: bytes, outcome: Outcome) -> str | None:
    if not isinstance(outcome, Exception):
        # Taking an underscore is known, but all else must be as in the file without it.
        numbers, rest = _numbers(data)
        respelled = re.sub(rb"(?<=\d)_(?=\d)", b"", numbers) + rest
        return _fault(PILLOW, _lenient(reference.decode(respelled)), outcome)
    if data[2:3] == b"#" and repr(outcome) == "UnidentifiedImageError('cannot identify image file <file>')":
        return "a comment touches the magic number"
    junk = data[:2] == b"P1" and re.search(rb"[^01\s]", COMMENT.sub(b"", split(data)[1]))
    if junk and repr(outcome) == repr(ValueError(b"Invalid token for this mode: " + junk[0])):
        return "junk follows a plain bitmap"
    return None


def _refusal_of_short_raster(image: Image, raster: bytes) -> ValueError | None:
    """Pillow's error for a plain raster that has lost a stretch, which may have joined two samples."""
    words = re.findall(rb"\S" if image.magic in BILEVEL else rb"\S+", raster)
    for word in words:
        if len(word) > 10:
            return ValueError(b"Token too long found in data: " + word[:11])
        if int(word) > image.maxval:
            return ValueError(f"Channel value too large for this mode: {int(word)}")
    return ValueError("not enough image data") if len(words) < len(image.samples) else None
