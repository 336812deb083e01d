"""Whether a decoder read a file as the reference does, and if not, what in the file is to blame."""

import re
from collections.abc import Callable

from fuzz_atheris.support.attempts import attempt
from fuzz_atheris.support.netpbm import reference
from fuzz_atheris.support.netpbm.decoders import Decoded, Decoder, Frame, outcome_of
from fuzz_atheris.support.netpbm.reference import (
    BILEVEL,
    COMMENT,
    GAP,
    PLAIN,
    Flaw,
    Image,
    Invalid,
    Reading,
    Valid,
)

Outcome = Decoded | Exception
Remedy = Callable[[bytes], bytes]

# The format has no such limits, but the decoders set them on purpose: past one, a refusal is right.
_LONG_NUMBER, _LONG_HEADER = _LIMITS = "a number has over ten digits", "the header is over 4096 bytes"

_FIELD = GAP.pattern + rb"[^\s#]*"
_BILEVEL_HEADER = re.compile(rb"(?s).{,2}(?:%b){2}" % _FIELD)
_HEADER = re.compile(rb"(?s).{,2}(?:%b){3}" % _FIELD)


def read(decoder: Decoder, data: bytes, reading: Reading) -> Outcome:
    """An arithmetic error counts as refusing a valid file, so that those known from bad files hide none."""
    accidents = [ArithmeticError] if isinstance(_lenient(reading), Valid) else []
    return attempt(lambda: outcome_of(decoder.read, data), *accidents)


def verdict(decoder: Decoder, data: bytes, reading: Reading, outcome: Outcome) -> str | None:
    """None if the decoder is right. Else odd traits are taken out of the file in turn, to name the cause."""
    symptom = _fault(decoder, _lenient(reading), outcome)
    if symptom is None:
        return None
    for trait, remedy in _REMEDIES[decoder.name].items():
        if (simpler := remedy(data)) != data:
            data, refused = simpler, isinstance(outcome, Exception)
            reading = _lenient(reference.decode(data))
            outcome = read(decoder, data, reading)
            symptom = _fault(decoder, reading, outcome)
            if symptom is None:
                return None if refused and trait in _LIMITS else trait
    return symptom


def block_cause(raster: bytes, cut: int) -> str:
    """What lies where one of Pillow's blocks ends."""
    if not re.search(rb"#[^\r\n]*\Z", raster[:cut]):
        return "outside a comment"
    after = raster[cut:]
    if after[:1] in b"\r\n" and b"\r" in after and b"\n" in after:
        return "a comment ends with the block, and both CR and LF follow"
    return "inside a comment"


def split(data: bytes) -> tuple[bytes, bytes]:
    """The header as far as the end of its last field, and the rest."""
    found = (_BILEVEL_HEADER if data[:2] in BILEVEL else _HEADER).match(data)
    assert found, "every part of the pattern is optional"
    return found[0], data[found.end() :]


def _lenient(reading: Reading) -> Reading:
    """Both decoders set out to skip comments in a plain raster, and are held to that."""
    if isinstance(reading, Invalid) and reading.first and reading.flaws == (Flaw.RASTER_COMMENT,):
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


def _in_header(pattern: bytes, replacement: bytes | Callable[[re.Match[bytes]], bytes]) -> Remedy:
    compiled = re.compile(pattern)

    def remedy(data: bytes) -> bytes:
        header, rest = split(data)
        return compiled.sub(replacement, header) + rest

    return remedy


def _short_numbers(data: bytes) -> bytes:
    header, rest = split(data)
    zeros = re.compile(rb"(?<!\d)(?=\d{11})0+(?=\d)")
    return zeros.sub(b"", header) + (zeros.sub(b"", rest) if data[:2] in {b"P2", b"P3"} else rest)


def _short_header(data: bytes) -> bytes:
    header, rest = split(data)
    return data if len(header) < 4096 else GAP.sub(lambda gap: b" " if gap[0] else b"", header) + rest


def _first_image_only(data: bytes) -> bytes:
    reading = reference.decode(data)
    if not isinstance(reading, Valid) or len(reading.images) == 1:
        return data
    header, rest = split(data)
    return header + rest[: 1 + len(reference.raster(reading.images[0]))]


def _no_junk_after_bits(data: bytes) -> bytes:
    reading = _lenient(reference.decode(data))
    if data[:2] != b"P1" or not isinstance(reading, Valid):
        return data
    header, rest = split(data)
    bits = re.match(rb"(?:%b[01]){%d}\s*" % (GAP.pattern, len(reading.images[0].samples)), rest)
    return header + bits[0] if bits else data


def _spaced_bits(data: bytes) -> bytes:
    """Only where some bits touch but not the first two: netpbmfile guesses the layout from those."""
    header, rest = split(data)
    if data[:2] != b"P1" or rest.strip()[1:2] in {b"0", b"1"}:
        return data
    return header + re.sub(rb"(?<=[01])(?=[01])", b" ", rest)


def _ends_at_bad_sample(data: bytes) -> bytes:
    """Cut the raster at the first word that is no sample, so that a decoder cannot read past it."""
    if data[:2] not in PLAIN:
        return data
    header, rest = split(data)
    sample = rb"[01]" if data[:2] == b"P1" else rb"\d++(?![^\s#])"
    good = re.match(rb"(?:%b%b)*+%b" % (GAP.pattern, sample, GAP.pattern), rest)
    return header + good[0] if good else data


_REMEDIES: dict[str, dict[str, Remedy]] = {
    "pillow": {
        "a comment touches the magic number": _in_header(rb"^(P\d)#", rb"\1 #"),
        _LONG_NUMBER: _short_numbers,
        "junk follows a plain bitmap": _no_junk_after_bits,
    },
    "netpbmfile": {
        _LONG_HEADER: _short_header,
        "a comment touches a field": _in_header(
            rb"(?<=\S)(%b)|%b" % (COMMENT.pattern, COMMENT.pattern), lambda m: b" " + m[0] if m[1] else m[0]
        ),
        "whitespace parts two comments": _in_header(rb"(#[^\r\n]*(?:\r\n|\r|\n))(?:\s+(?=#))?", rb"\1"),
        "a comment ends with CR": _in_header(rb"(#[^\r\n]*+)\r(?!\n)", rb"\1\n"),
        "a comment is not ASCII": _in_header(
            COMMENT.pattern, lambda m: m[0].decode("ascii", "ignore").encode()
        ),
        "the file holds several images": _first_image_only,
        "a plain bitmap spaces only some bits": _spaced_bits,
        "the raster holds a word that is no sample": _ends_at_bad_sample,
        "junk follows a plain bitmap": _no_junk_after_bits,
    },
}
