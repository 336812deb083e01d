"""The bytes that make each method of a FuzzedDataProvider return a given value."""

from collections.abc import Callable
from typing import Any

from fuzzloom.values.plain import exactly, index_of

TEXT_METHODS = ("ConsumeUnicode", "ConsumeUnicodeNoSurrogates", "ConsumeString")
MOST_BYTES = 4096  # that a draw of fixed size is given

_RANGE_BITS = 64  # a wider range is drawn from the front, as an integer
_CERTAIN = 2**64 - 1


def is_from_back(method: str, arguments: tuple[Any, ...]) -> bool:
    if method in ("ConsumeIntInRange", "ConsumeIntListInRange"):
        return int(arguments[-1] - arguments[-2]).bit_length() <= _RANGE_BITS
    return method == "PickValueInList"


def bytes_a_character(text: bytes) -> int:
    """The first byte of a text chooses ASCII, UTF-16 without pairs, or UTF-32."""
    return 1 if not text or text[0] & 1 else 2 if text[0] & 2 else 4


def write(method: str, arguments: tuple[Any, ...], value: object) -> bytes:
    """In the order of the input. Raises ValueError or OverflowError where no bytes give the value."""
    if method not in _WRITERS:
        raise ValueError
    return _WRITERS[method](value, *arguments)


def _text(value: object, count: int, errors: str = "surrogatepass") -> bytes:
    text: str = exactly(value, str)
    if text.isascii():
        return b"\1" + text.encode()
    if max(text) <= "\uffff":
        return b"\2" + text.encode("utf-16-le", errors)
    return b"\0" + text.encode("utf-32-le", errors)


def _integer(value: object, size: int, signed: bool = True) -> bytes:
    number: int = exactly(value, int)
    return number.to_bytes(min(size, MOST_BYTES), "little", signed=signed)


def _in_range(value: object, lo: int, hi: int) -> bytes:
    if not lo <= (number := exactly(value, int)) <= hi:
        raise ValueError
    bits = (hi - lo).bit_length()
    if bits <= _RANGE_BITS:
        return _integer(number - lo, (bits + 7) // 8, signed=False)
    return _integer(min(number - lo, number - hi - 1, key=abs), bits // 8)


def _float_in_range(value: object, lo: float = 0, hi: float = 1) -> bytes:
    """As near as 64 bits come."""
    if not lo <= (number := exactly(value, float, int)) <= hi:
        raise ValueError
    return min(_CERTAIN, int((number - lo) / (hi - lo) * _CERTAIN)).to_bytes(8, "little")


_WRITERS: dict[str, Callable[..., bytes]] = {
    "ConsumeUnicode": _text,
    "ConsumeString": _text,
    "ConsumeUnicodeNoSurrogates": lambda value, count: _text(value, count, "strict"),
    "ConsumeBytes": lambda value, count: exactly(value, bytes),
    "ConsumeBool": lambda value: bytes([exactly(value, bool)]),
    "ConsumeInt": _integer,
    "ConsumeUInt": lambda value, size: _integer(value, size, signed=False),
    "ConsumeIntInRange": _in_range,
    "PickValueInList": lambda value, options: _in_range(index_of(value, options), 0, len(options) - 1),
    "ConsumeProbability": _float_in_range,
    "ConsumeFloatInRange": _float_in_range,
}
