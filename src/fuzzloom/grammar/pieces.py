"""Pieces of output. Whole bytes are `bytes`; anything else is a `str` of 0s and 1s."""

from collections.abc import Sequence

from fuzzloom.grammar.errors import Backtrack, Place
from fuzzloom.grammar.limits import MAX_OUTPUT_BYTES

Piece = bytes | str


class Trace(bytes):
    """An empty piece that records which alternative was taken."""

    place: Place


def bit_length(piece: Piece) -> int:
    return len(piece) if isinstance(piece, str) else 8 * len(piece)


def to_bits(piece: Piece) -> str:
    if isinstance(piece, str):
        return piece
    return format(int.from_bytes(piece), f"0{8 * len(piece)}b") if piece else ""


def from_bits(bits: str) -> Piece:
    return bits if len(bits) % 8 else int(bits or "0", 2).to_bytes(len(bits) // 8)


def join(pieces: Sequence[Piece]) -> Piece:
    if len(pieces) > 256 and sum(map(bit_length, pieces)) > 8 * MAX_OUTPUT_BYTES:
        raise Backtrack
    try:
        return b"".join(pieces)  # type: ignore[arg-type]
    except TypeError:
        return from_bits("".join(map(to_bits, pieces)))
