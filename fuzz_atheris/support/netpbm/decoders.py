"""Pillow and netpbmfile behind one interface, with what each promises."""

import io
import logging
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import netpbmfile
from PIL import Image as Pillow
from PIL import UnidentifiedImageError

from fuzz_atheris.support.netpbm.reference import BILEVEL, Flaw, Image

T = TypeVar("T")

# Pillow's documented guard for untrusted files. At its default, a 20-byte header may cost over a gigabyte.
Pillow.MAX_IMAGE_PIXELS = 1 << 18
PILLOW_MAX_PIXELS = 2 * Pillow.MAX_IMAGE_PIXELS  # up to twice the setting, it only warns
NETPBMFILE_MAX_HEADER = 4096
warnings.simplefilter("ignore", Pillow.DecompressionBombWarning)
logging.getLogger("netpbmfile").setLevel(logging.ERROR)

_REFUSALS = (ValueError, OSError, UnidentifiedImageError, Pillow.DecompressionBombError)


class Frame(NamedTuple):
    width: int
    height: int
    labels: tuple[object, ...]
    samples: tuple[float, ...]


class Decoded(NamedTuple):
    frames: tuple[Frame, ...]
    announced_frames: int = 1


@dataclass(frozen=True)
class Decoder:
    name: str
    read: Callable[[bytes], Decoded]
    labels: Callable[[Image], tuple[object, ...]]
    shows: Callable[[Image, tuple[float, ...]], bool]
    forgives: frozenset[Flaw]
    max_pixels: float = float("inf")


def outcome_of(call: Callable[..., T], *args: Any, **options: Any) -> T | Exception:
    """The result, or the refusal. A subclass such as UnicodeDecodeError is an accident, not a refusal."""
    try:
        return call(*args, **options)
    except _REFUSALS as error:
        if type(error) not in _REFUSALS:
            raise
        return error


class _File(io.BytesIO):
    def __repr__(self) -> str:
        """Pillow quotes this in an error, and evidence must hold no address."""
        return "<file>"


def open_with_pillow(data: bytes) -> Any:
    return Pillow.open(_File(data), formats=["PPM"])


def _read_with_pillow(data: bytes) -> Decoded:
    with open_with_pillow(data) as picture:
        labels = (picture.mode, picture.get_format_mimetype(), picture.info.get("scale"))
        if picture.mode in {"I", "F"}:
            samples = tuple(memoryview(picture.tobytes()).cast(picture.mode.lower()))
        else:
            samples = tuple(picture.tobytes("raw", "L") if picture.mode == "1" else picture.tobytes())
        return Decoded((Frame(picture.width, picture.height, labels, samples),))


def _pillow_labels(image: Image) -> tuple[object, ...]:
    if image.magic in BILEVEL:
        return "1", "image/x-portable-bitmap", None
    if image.depth == 3:
        return "RGB", "image/x-portable-pixmap", None
    return "I" if image.maxval > 255 else "L", "image/x-portable-graymap", None


def _pillow_shows(image: Image, samples: tuple[float, ...]) -> bool:
    """Pillow scales to the nearest value of its mode's range, and clips at white."""
    if image.magic in BILEVEL:
        return samples == tuple(0 if black else 255 for black in image.samples)
    maxval, white = image.maxval, 65535 if image.depth == 1 and image.maxval > 255 else 255
    return len(samples) == len(image.samples) and all(
        2 * abs(shown * maxval - min(stored, maxval) * white) <= maxval
        for stored, shown in set(zip(image.samples, samples, strict=True))
    )


def _read_with_netpbmfile(data: bytes) -> Decoded:
    with netpbmfile.NetpbmFile(io.BytesIO(data)) as file:
        array = file.asarray()
        several = array.ndim > 2 + (file.depth > 1)
        shape = array.shape[several:]
        announced = file.shape[file.frames > 1 :], file.axes.removeprefix("I")
        labels = (file.magicnumber, file.maxval, file.tupltype, array.dtype.kind, shape, *announced)
        planes = array if several else [array]
        frames = [Frame(file.width, file.height, labels, tuple(plane.ravel().tolist())) for plane in planes]
        return Decoded(tuple(frames), file.frames)


def _netpbmfile_labels(image: Image) -> tuple[object, ...]:
    magic, shape = image.magic.decode(), (image.height, image.width)
    if image.magic in BILEVEL:
        return magic, 1, "BLACKANDWHITE", "b", shape, shape, "YX"
    if image.depth == 3:
        return magic, image.maxval, "RGB", "u", (*shape, 3), (*shape, 3), "YXS"
    return magic, image.maxval, "GRAYSCALE", "u", shape, shape, "YX"


_HARMLESS = frozenset({Flaw.TRAILING, Flaw.UNENDED, Flaw.RASTER_COMMENT, Flaw.RAW_ABOVE_MAXVAL})

PILLOW = Decoder(
    "pillow", _read_with_pillow, _pillow_labels, _pillow_shows, _HARMLESS | {Flaw.SIGN}, PILLOW_MAX_PIXELS
)
NETPBMFILE = Decoder(
    "netpbmfile",
    _read_with_netpbmfile,
    _netpbmfile_labels,
    lambda image, samples: samples == image.samples,  # "no gamma correction or scaling is performed"
    _HARMLESS | {Flaw.PLAIN_ABOVE_MAXVAL, Flaw.MAXVAL},
)
DECODERS = (PILLOW, NETPBMFILE)
