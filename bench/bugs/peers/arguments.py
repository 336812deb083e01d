"""Plain values, as a user of Atheris's FuzzedDataProvider or of Hypothesis would ask for them."""

from collections.abc import Callable, Sequence
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from bench.measure import ROOT


class Argument(NamedTuple):
    consume: Callable[[Any], Any]  # given a FuzzedDataProvider
    strategy: Callable[[Any, Sequence[bytes]], Any]  # given hypothesis.strategies and the dictionary's words
    seeds: Sequence[Path] = ()


def _pieces(st: Any, words: Sequence[bytes], filler: Any) -> Any:
    return st.lists(st.sampled_from(words) | filler, max_size=40).map(b"".join) if words else filler


def document(*globs: str, binary: bool = False) -> Argument:
    """The rest of the input. Hypothesis joins the dictionary's words, or splices them into a seed."""
    seeds = [file for glob in globs for file in sorted((ROOT / "seeds").glob(glob))]

    def decoded(data: bytes) -> bytes | str:
        return data if binary else data.decode("utf-8", "replace")

    def spliced(seed: bytes, at: int, cut: int, piece: bytes) -> bytes:
        at %= len(seed) + 1
        return seed[:at] + piece + seed[at + cut :]

    def strategy(st: Any, words: Sequence[bytes]) -> Any:
        pieces = _pieces(st, words, st.text().map(str.encode) | (st.binary() if binary else st.nothing()))
        whole = st.sampled_from([file.read_bytes() for file in seeds] or [b""])
        return (pieces | st.builds(spliced, whole, st.integers(0, 4096), st.integers(0, 8), pieces)).map(
            decoded
        )

    return Argument(lambda fdp: decoded(fdp.ConsumeBytes(fdp.remaining_bytes())), strategy, seeds)


def integer(lo: int, hi: int) -> Argument:
    return Argument(lambda fdp: fdp.ConsumeIntInRange(lo, hi), lambda st, _: st.integers(lo, hi))


def choice(options: Sequence[object]) -> Argument:
    listed = list(options)
    return Argument(lambda fdp: fdp.PickValueInList(listed), lambda st, _: st.sampled_from(listed))


def several(count: int, item: Argument) -> Argument:
    return Argument(
        lambda fdp: [item.consume(fdp) for _ in range(count)],
        lambda st, words: st.lists(item.strategy(st, words), min_size=count, max_size=count),
    )


def _amount(fdp: Any) -> Decimal:
    return Decimal(fdp.ConsumeInt(fdp.ConsumeIntInRange(1, 6))).scaleb(-fdp.ConsumeIntInRange(0, 6))


def _amounts(st: Any, words: Sequence[bytes]) -> Any:
    return st.integers(0, 6).flatmap(lambda places: st.decimals(-(10**14), 10**14, places=places))


FLAG = choice((False, True))
TEXT = Argument(
    lambda fdp: fdp.ConsumeUnicodeNoSurrogates(fdp.ConsumeIntInRange(0, 20)), lambda st, _: st.text()
)
FLOAT = Argument(lambda fdp: fdp.ConsumeFloat(), lambda st, _: st.floats())
DEGREES = Argument(lambda fdp: fdp.ConsumeFloatInRange(-360, 360), lambda st, _: st.floats(-360, 360))
AMOUNT = Argument(_amount, _amounts)
ANY_DECIMAL = Argument(lambda fdp: Decimal(repr(fdp.ConsumeFloat())), lambda st, _: st.decimals())
MOMENT = Argument(
    lambda fdp: (
        datetime.min + timedelta(fdp.ConsumeIntInRange(0, 3_652_058), fdp.ConsumeIntInRange(0, 86_399))
    ),
    lambda st, _: st.datetimes(),
)
