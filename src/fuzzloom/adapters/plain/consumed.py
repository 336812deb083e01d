"""The draws of one FuzzedDataProvider, and the input in which one of them gives another value.

A provider reads from both ends of its input, and a text is as long as the harness asks. So a new value may
also need a new length at the far end, or bytes for the earlier draws that ran out of them.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from fuzzloom.adapters.plain.encodings import MOST_BYTES, TEXT_METHODS, bytes_a_character, is_from_back, write
from fuzzloom.values.spans import Role, Span

_UNWRITABLE = ValueError, ArithmeticError


@dataclass(slots=True)
class _Draw:
    method: str
    arguments: tuple[Any, ...]
    value: Any
    data: bytes
    from_back: bool
    ran_out: bool  # it left no byte, so it may have wanted more

    @property
    def is_sequence(self) -> bool:
        return self.method in TEXT_METHODS or self.method == "ConsumeBytes"

    def write(self, value: object) -> bytes:
        return write(self.method, self.arguments, value)

    def length(self, data: bytes) -> int:
        """Of the text or bytes that `data` stands for."""
        return len(data[1:]) // bytes_a_character(data) if self.method in TEXT_METHODS else len(data)

    def cut(self, data: bytes, length: int) -> bytes:
        if self.method not in TEXT_METHODS or not length:
            return data[:length]
        return data[: 1 + length * bytes_a_character(data)]


class Consumed:
    def __init__(self, payload: bytes, appetite: Callable[[str, tuple[Any, ...], int], int]) -> None:
        self._payload, self._appetite = payload, appetite
        self._front, self._back = 0, len(payload)
        self.draws: list[_Draw] = []

    def add(self, method: str, arguments: tuple[Any, ...], value: object, left: int) -> Span:
        """After a draw that has left `left` bytes."""
        arguments = tuple(list(each) if isinstance(each, list) else each for each in arguments)
        if from_back := is_from_back(method, arguments):
            start, end = self._front + left, self._back
            self._back = start
        else:
            start, end = self._front, self._back - left
            self._front = end
        draw = _Draw(method, arguments, value, self._payload[start:end], from_back, not left)
        self.draws.append(draw)
        if not left:  # mutations give a draw as many bytes as its span has
            end = max(end, start + (1 if draw.is_sequence else self._appetite(method, arguments, MOST_BYTES)))
        sizes = () if draw.is_sequence else (len(each) if type(each) is list else each for each in arguments)
        rewrite = partial(self._rewritten, len(self.draws) - 1)
        return Span(start, end, (method, *sizes), 0, False, Role.VALUE, value, None, draw.write, rewrite)

    def _rewritten(self, index: int, payload: bytes, new: bytes) -> bytes | None:
        """None for any other payload than the one that was read."""
        if payload != self._payload:
            return None
        pieces, unread = [draw.data for draw in self.draws], payload[self._front : self._back]
        for earlier in range(index):
            if self.draws[earlier].ran_out and not self._fill(pieces, earlier):
                return payload
        draw, pieces[index] = self.draws[index], new
        if draw.is_sequence:
            length, asked = draw.length(new), draw.arguments[0]
            # The last text keeps its spare room, so that bytes which are added later land in it.
            is_last = index == len(pieces) - 1
            if length > asked or not is_last:
                asked = self._ask_for(pieces, index, length)
            pieces[index] = draw.cut(new, asked)
            if length < asked:  # only the end of the input makes it shorter
                pieces, unread = pieces[: index + 1], b""
        sides = [(draw.from_back, piece) for draw, piece in zip(self.draws, pieces, strict=False)]
        front = [piece for from_back, piece in sides if not from_back]
        back = [piece for from_back, piece in reversed(sides) if from_back]
        return b"".join([*front, unread, *back])

    def _ask_for(self, pieces: list[bytes], index: int, length: int) -> int:
        """If a sequence's length was drawn just before it, draw `length` or near it. Returns the length."""
        asked: int = self.draws[index].arguments[0]
        count = self.draws[index - 1]
        if index and type(count.value) is int and count.value == asked:
            if count.method == "ConsumeIntInRange":
                length = min(max(length, count.arguments[0]), count.arguments[1])
            with suppress(*_UNWRITABLE):
                pieces[index - 1] = count.write(length)
                return length
        return asked

    def _fill(self, pieces: list[bytes], index: int) -> bool:
        """Give a draw all the bytes that it wants, keeping its value where that can be. False if too many."""
        draw = self.draws[index]
        if draw.is_sequence:
            if (length := self._ask_for(pieces, index, len(draw.value))) > MOST_BYTES + len(draw.value):
                return False
            pieces[index] = draw.cut(draw.write(draw.value.ljust(length)), length)
        elif len(draw.data) < (wanted := self._appetite(draw.method, draw.arguments, MOST_BYTES)):
            pieces[index] = draw.data.ljust(wanted, b"\0")
            with suppress(*_UNWRITABLE):
                pieces[index] = draw.write(draw.value)
        return True
