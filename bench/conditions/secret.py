"""Values that are the same in every run, yet are constants of no code."""

from hashlib import shake_128


def blob(key: int, length: int) -> bytes:
    return shake_128(str(key).encode()).digest(length)


def word(key: int, length: int) -> str:
    return "".join(chr(ord("a") + byte % 26) for byte in blob(key, length))


def number(key: int, lo: int, hi: int) -> int:
    return lo + int.from_bytes(blob(key, 16)) % (hi - lo)
