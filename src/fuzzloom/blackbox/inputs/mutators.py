"""Mutators. One that finds nothing to change returns its input."""

import re
from collections.abc import Callable, Sequence
from random import Random
from typing import TypeAlias

from fuzzloom.blackbox.inputs import c_mutators
from fuzzloom.blackbox.names import look_up

Mutator: TypeAlias = Callable[[bytes, Random], bytes]

_INTEGER = re.compile(rb"-?\d{1,40}")
_BOUNDARIES = [
    0,
    *(sign * 2**bits + off for bits in (0, 7, 8, 16, 31, 32, 63, 64) for sign in (1, -1) for off in (0, -1)),
]
_STACKED = (1, 1, 2, 4)
_TRIES = 16


def _one_byte(change: Mutator) -> Mutator:
    def mutate(data: bytes, random: Random) -> bytes:
        if not data:
            return data
        place = random.randrange(len(data))
        return data[:place] + change(data[place : place + 1], random) + data[place + 1 :]

    return mutate


def _one_line(change: Mutator) -> Mutator:
    def mutate(data: bytes, random: Random) -> bytes:
        if lines := data.splitlines(keepends=True):
            place = random.randrange(len(lines))
            lines[place] = change(lines[place], random)
        return b"".join(lines)

    return mutate


def _one_integer(change: Callable[[int, Random], int]) -> Mutator:
    def mutate(data: bytes, random: Random) -> bytes:
        if not (numbers := list(_INTEGER.finditer(data))):
            return data
        number = random.choice(numbers)
        return b"%s%d%s" % (data[: number.start()], change(int(number[0]), random), data[number.end() :])

    return mutate


def _equal_integers(count: int) -> Mutator:
    """A mutator that gives `count` integers in a row the value of one of them."""

    def mutate(data: bytes, random: Random) -> bytes:
        if len(numbers := list(_INTEGER.finditer(data))) < count:
            return data
        first = random.randrange(len(numbers) - count + 1)
        chosen = numbers[first : first + count]
        value = random.choice(chosen)[0]
        return (
            data[: chosen[0].start()]
            + _INTEGER.sub(value, data[chosen[0].start() : chosen[-1].end()])
            + data[chosen[-1].end() :]
        )

    return mutate


def _insert(make: Callable[[Random], bytes]) -> Mutator:
    def mutate(data: bytes, random: Random) -> bytes:
        place = random.randint(0, len(data))
        return data[:place] + make(random) + data[place:]

    return mutate


def _any_byte(random: Random) -> bytes:
    return bytes([random.randrange(32, 127) if random.getrandbits(2) else random.randrange(256)])


def _reindented(line: bytes, random: Random) -> bytes:
    return bytes(random.choices(b"   \t", k=random.choice((0, 1, 3, 7, 20, 120)))) + line.lstrip(b" \t")


def _block_comment(random: Random) -> bytes:
    words = (
        b"",
        b" ",
        b"note",
        b"*",
        b"\n",
        b"\t",
        b"\\\n",
        b"//",
        b"/ *",
        b'"',
        b"#if 0",
        b"clang-format off",
    )
    return b"/* %s */" % b" ".join(random.choices(words, k=random.randrange(4)))


_GENERAL: dict[str, Mutator] = {
    "bit_flip": _one_byte(lambda byte, random: bytes([byte[0] ^ 1 << random.randrange(8)])),
    "replace_char": _one_byte(lambda _, random: _any_byte(random)),
    "insert_char": _insert(_any_byte),
    "delete_char": _one_byte(lambda *_: b""),
    "duplicate_char": _one_byte(lambda byte, _: byte * 2),
    "delete_line": _one_line(lambda *_: b""),
    "duplicate_line": _one_line(lambda line, _: line + (b"" if line.endswith(b"\n") else b"\n") + line),
    "add_one": _one_integer(lambda number, _: number + 1),
    "sub_one": _one_integer(lambda number, _: number - 1),
    "boundary_number": _one_integer(lambda _, random: random.choice(_BOUNDARIES)),
}
DEFAULT_MUTATORS = tuple(_GENERAL)
MUTATORS = _GENERAL | {
    "equilateral": _equal_integers(3),
    "isosceles": _equal_integers(2),
    "crazy_indentation": _one_line(_reindented),
    "insert_block_comment": _insert(_block_comment),
    "cmutation_assignment_expression_mutator": c_mutators.assignment,
    "cmutation_duplicate_statement_mutator": c_mutators.duplicate_statement,
    "cmutation_jump_mutator": c_mutators.jump,
    "cmutation_unary": c_mutators.unary,
}


class Mutators:
    """Stacks a few of the named mutators. A name that is given twice is drawn twice as often."""

    def __init__(self, names: Sequence[str], max_length: int) -> None:
        self._chosen = [(name, look_up("mutator", name, MUTATORS)) for name in names]
        self._max_length = max_length
        for _, mutator in self._chosen:
            mutator(b"", Random(0))  # a missing library is named now, not in the middle of a run

    def mutate(self, data: bytes, random: Random) -> tuple[bytes, list[str]]:
        """The new input, and the mutators that changed it."""
        wanted, used = random.choice(_STACKED), []
        for _ in range(_TRIES):
            name, mutator = random.choice(self._chosen)
            changed = mutator(data, random)
            if changed != data and len(changed) <= self._max_length:
                data = changed
                used.append(name)
                if len(used) == wanted:
                    break
        return data, used
