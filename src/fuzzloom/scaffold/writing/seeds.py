"""The examples that the trials accepted, as inputs for the patterns; and words for the dictionary."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import Any

from fuzzloom.harness.tags import tag_for
from fuzzloom.scaffold.planning.plan import SELF, Arguments, Made, Passed
from fuzzloom.scaffold.writing.pieces import Drawn, Written
from fuzzloom.scaffold.writing.writer import Writer
from fuzzloom.values.kinds import builder_for
from fuzzloom.values.reader import Builder

_PER_STEP = 3
_MOST_WORDS = 300
_LONGEST_WORD = 24


class Encoder:
    def __init__(self, writer: Writer, names: dict[str, Any]) -> None:
        """`names` are those of the loaded harness."""
        self._writer, self._names = writer, names
        self._builders: dict[str, Builder[Any]] = {}

    def seeds(self) -> Iterator[tuple[str, bytes]]:
        """With the name of each one's file."""
        for pattern in self._writer.patterns:
            for payload in dict.fromkeys(self._payloads(pattern)):
                yield (
                    f"{pattern.name}-{hashlib.sha256(payload).hexdigest()[:8]}",
                    tag_for(pattern.name) + payload,
                )

    def _payloads(self, pattern: Written) -> Iterator[bytes]:
        starts = [
            each
            for arguments in pattern.seeds
            if (each := self._encoded(pattern.start, arguments)) is not None
        ]
        yield from starts
        for index, (drawn, seeds) in enumerate(pattern.steps if starts else ()):
            width = ((len(pattern.steps) - 1).bit_length() + 7) // 8
            # A method that reads text may be all that its class is for.
            for number, arguments in enumerate(seeds if len(pattern.steps) < 12 else seeds[:_PER_STEP]):
                if (step := self._encoded(drawn, arguments)) is not None:
                    start = (
                        self._encoded(pattern.start, dict.fromkeys(("subject", "both"), arguments.get(SELF)))
                        if number % 2
                        else None
                    )
                    yield (start or starts[0]) + b"\1" + index.to_bytes(width, "little") + step

    def _encoded(self, drawn: list[Drawn], arguments: Arguments) -> bytes | None:
        pieces, named = [], {each.parameter.name for each in drawn if each.parameter}
        for each in drawn:
            if each.annotation not in self._builders:
                self._builders[each.annotation] = builder_for(eval(each.annotation, self._names))
            builder, parameter = self._builders[each.annotation], each.parameter
            if parameter is None:
                keys = self._names[each.annotation].__annotations__
                given = {name: value for name, value in arguments.items() if name in keys.keys() - named}
                pieces.append(builder.encode(given) or builder.encode({}))
            elif isinstance(value := arguments.get(parameter.name, parameter.default), Made):
                pieces.append(self._made(value, parameter.kind.head))
            else:
                pieces.append(
                    builder.encode(
                        [] if parameter.passed is Passed.STAR and not isinstance(value, list) else value
                    )
                )
        return None if None in pieces else b"".join(filter(None, pieces))

    def _made(self, made: Made, kind: Any) -> bytes | None:
        ways = self._writer.makers[kind].ways if kind in self._writer.makers else {}
        if made.call not in ways or (arguments := self._encoded(ways[made.call], made.arguments)) is None:
            return None
        return bytes([list(ways).index(made.call)] * (len(ways) > 1)) + arguments


def dictionary(texts: Iterable[str | bytes]) -> str:
    """In libFuzzer's format."""
    words = [text if isinstance(text, bytes) else text.encode(errors="replace") for text in texts]
    words = [word for word in words if len(word) <= _LONGEST_WORD]
    rows = (
        "".join(chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\x{byte:02x}" for byte in word)
        for word in words[:: len(words) // _MOST_WORDS + 1]
    )
    return "".join(f'"{row}"\n' for row in rows)
