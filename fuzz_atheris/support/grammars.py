"""Random .fan specs, and a recogniser for them that shares nothing with the compiler.

A body is a nested tuple. A spec's rules are numbered, and the first alternative of each refers only to
later ones, so that every rule can end.
"""

import re
from collections.abc import Callable
from itertools import permutations
from typing import Any, NamedTuple

from fuzz_common import Draws

Body = tuple[Any, ...]

_TEXTS = ("a", "", "b", "ab", "0", "12", " ", "\n", "'", '"', "\\", "#", "<r0>", "é", "\U0001f600")
_BYTES = (b"\x00", b"\xff\xfe", b"", b"\r\n")
_REGEXES = (
    "[a-c]",
    "[0-9]+",
    "x?y",
    "(a|bc){1,2}",
    r"[^\n]",
    r"\d{2}",
    r"\w\s",
    ".",
    "^a*$",
    "(?i)[^a]",
    r"[\u03b1-\u03c9]",
)
_BIT_GROUPS = ("0 1 0 0 0 0 0 1", "0 1 1 0 0 0 <bit>{2}")
_BIT_PATTERNS = ("A", "[`abc]")
_REPEATS = {
    "*": (0, None),
    "+": (1, None),
    "?": (0, 1),
    "{2}": (2, 2),
    "{1,3}": (1, 3),
    "{,2}": (0, 2),
    "{2,}": (2, 20),
}


class Rules:
    def __init__(self, draws: Draws) -> None:
        self._draws = draws
        self._count = draws.integer(1, 4)
        self.bodies = [self._body(number + 1, 0) for number in range(self._count)]

    def _body(self, later: int, depth: int) -> Body:
        draws = self._draws
        match draws.integer(0, 10 if depth < 3 else 4):
            case 1:
                return "literal", draws.choice(_BYTES)
            case 2:
                return "regex", draws.choice(_REGEXES)
            case 3 if later < self._count:
                return "rule", draws.integer(later, self._count - 1)
            case 4:
                return "bits", draws.integer(0, len(_BIT_GROUPS) - 1)
            case 5 | 6:
                return "sequence", *(self._body(later, depth + 1) for _ in draws.times(2, 3))
            case 7 | 8:
                others = [self._body(0, depth + 1) for _ in draws.times(1, 2)]
                return "choice", self._body(later, depth + 1), *others
            case 9:
                return "repeat", self._body(later, depth + 1), draws.choice(list(_REPEATS))
            case 10:
                return "permutation", *(self._body(later, depth + 2) for _ in draws.times(2, 3))
        return "literal", draws.choice(_TEXTS)

    def text(self) -> str:
        return "".join(f"<r{number}> ::= {_write(body)}\n" for number, body in enumerate(self.bodies))

    def accept(self, data: bytes) -> bool:
        """Whether <r0> derives the data: where each rule can end, from each place, grown to a fixed point."""
        known: dict[tuple[int, int], set[int]] = {(0, 0): set()}

        def ends(body: Body, starts: set[int]) -> set[int]:
            match body:
                case "literal", value:
                    encoded = value.encode() if isinstance(value, str) else value
                    return {at + len(encoded) for at in starts if data.startswith(encoded, at)}
                case "regex" | "bits" as kind, key:
                    pattern = _BIT_PATTERNS[key] if kind == "bits" else key
                    return {end for at in starts for end in _regex_ends(pattern, data, at)}
                case "rule", number:
                    return {end for at in starts for end in known.setdefault((number, at), set())}
                case "sequence", *items:
                    for item in items:
                        starts = ends(item, starts)
                    return starts
                case "choice", *options:
                    return {end for option in options for end in ends(option, starts)}
                case "permutation", *items:
                    return {
                        end for order in permutations(items) for end in ends(("sequence", *order), starts)
                    }
            _, item, suffix = body
            lo, hi = _REPEATS[suffix]
            for _ in range(lo):
                starts = ends(item, starts)
            reached, turns = set(starts), lo
            while starts and turns != hi:
                starts, turns = ends(item, starts) - reached, turns + 1
                reached |= starts
            return reached

        size = -1
        while size != (size := len(known) + sum(map(len, known.values()))):
            for number, at in reversed(list(known)):
                known[number, at] = known[number, at] | ends(self.bodies[number], {at})
        return len(data) in known[0, 0]


def _regex_ends(pattern: str, data: bytes, at: int) -> list[int]:
    longest = len(data) if "+" in pattern or "*" in pattern else min(len(data), at + 8)
    texts = ((end, data[at:end].decode(errors="surrogateescape")) for end in range(at, longest + 1))
    return [
        end for end, text in texts if re.fullmatch(pattern, text) and not re.search("[\udc80-\udcff]", text)
    ]


def _write(body: Body) -> str:
    match body:
        case "literal", value:
            return repr(value)
        case "regex", pattern:
            return f"r'{pattern}'"
        case "bits", key:
            return f"({_BIT_GROUPS[key]})"
        case "rule", number:
            return f"<r{number}>"
        case "repeat", item, suffix:
            return f"({_write(item)}){suffix}"
        case "permutation", *items:
            return f"[[ {' '.join(map(_write, items))} ]]"
    return "(" + (" | " if body[0] == "choice" else " ").join(map(_write, body[1:])) + ")"


class Record(NamedTuple):
    number: int
    word: str
    items: list[int]


class Constraint(NamedTuple):
    """A clause about RECORDS, and the same in Python. Each can be met alone for any `k` from 1 to 9."""

    clause: str
    holds: Callable[[list[Record], int], bool]


def _each(holds: Callable[[Record, int], bool]) -> Callable[[list[Record], int], bool]:
    return lambda records, k: all(holds(record, k) for record in records)


_IN_RECORD = "forall <r> in <record>: "
# These name only a record's number and word.
FIELD_CONSTRAINTS = (
    Constraint("int(<number>) > {k}00", _each(lambda r, k: r.number > k * 100)),
    Constraint("int(<number>) % 1{k} == 3", _each(lambda r, k: r.number % (10 + k) == 3)),
    Constraint("len(str(<word>)) == {k}", _each(lambda r, k: len(r.word) == k)),
    Constraint("str(<word>).startswith('c' * {k})", _each(lambda r, k: r.word.startswith("c" * k))),
    Constraint(
        "int(<number>) == len(str(<word>))",
        lambda rs, k: all(a.number == len(b.word) for a in rs for b in rs),
    ),
    Constraint(
        "str(<number>)[-1] == str(len(str(<word>)))", _each(lambda r, k: r.number % 10 == len(r.word))
    ),
)
CONSTRAINTS = (
    *FIELD_CONSTRAINTS,
    Constraint("len(<word>) >= {k}", _each(lambda r, k: len(r.word) >= k)),
    Constraint("<word>.count_terminals() == {k}", _each(lambda r, k: len(r.word) == k)),
    Constraint("str(<word>.children_values()[-1]) == 'a'", _each(lambda r, k: r.word[-1] == "a")),
    Constraint("len(<items>.parent.find_all_trees('<item>')) > 1", _each(lambda r, k: len(r.items) > 1)),
    Constraint("<word>[0] == 'b'", _each(lambda r, k: r.word[0] == "b")),
    Constraint("int(<items>..<item>) <= {k}", _each(lambda r, k: max(r.items) <= k)),
    Constraint("len(str(<record>.<items>).split(',')) == {k}", _each(lambda r, k: len(r.items) == k)),
    Constraint("|<record>| == {k}", lambda records, k: len(records) == k),
    Constraint(
        "exists <i> in <item>: int(<i>) == {k}7", lambda rs, k: any(k * 10 + 7 in r.items for r in rs)
    ),
    Constraint(
        _IN_RECORD + "int(<r>.<number>) == len(str(<r>.<word>)) + {k}",
        _each(lambda r, k: r.number == len(r.word) + k),
    ),
    Constraint(
        _IN_RECORD + "int(<r>.<number>) == sum(int(i) for i in *<r>..<item>)",
        _each(lambda r, k: r.number == sum(r.items)),
    ),
    Constraint(
        _IN_RECORD + "len(*<r>..<item>) == len(<r>.<word>)", _each(lambda r, k: len(r.items) == len(r.word))
    ),
    Constraint(
        _IN_RECORD + "int(<r>.<number>) % 2 != 0 or <r>.<word> == 'abc'",
        _each(lambda r, k: r.number % 2 == 1 or r.word == "abc"),
    ),
)

GOALS = ("maximizing int(<number>)", "minimizing len(str(<word>))", "maximizing str(<word>) == 'cab'")
_LISTS = ('<item> ("," <item>)*', '<item> | <item> "," <items>', '<items> "," <item> | <item>')
_RECORD = re.compile(r"(\d{1,4}):([a-c]+)=(\d\d?(?:,\d\d?)*);")


def records_spec(draws: Draws) -> str:
    return f"""
<start> ::= <record>+
<record> ::= <number> ":" <word> "=" <items> ";"
<number> ::= {draws.choice(("<digit>{1,4}", "r'[0-9]{4}'", "r'0|[1-9][0-9]{0,3}'"))}
<word> ::= ("a" | "b" | "c")+
<items> ::= {draws.choice(_LISTS)}
<item> ::= <digit> <digit>?
"""


def read_records(data: bytes) -> list[Record] | None:
    text = data.decode("latin-1")
    if not text or _RECORD.sub("", text):
        return None
    return [
        Record(int(n), word, [int(i) for i in items.split(",")]) for n, word, items in _RECORD.findall(text)
    ]
