"""Compiles bodies to Python functions `f(s, o, d)`.

Each draws from the stream `s` and appends to the list `o`; `d` is what is left of the recursion budget.
No text of the spec enters the source: every constant is passed by a name.
"""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from operator import itemgetter
from typing import Any

from fuzzloom.grammar.compile.domains import Domains
from fuzzloom.grammar.compile.plan import Plan
from fuzzloom.grammar.errors import Backtrack
from fuzzloom.grammar.limits import Meter
from fuzzloom.grammar.pieces import Piece
from fuzzloom.grammar.streams import Stream, apportion, below, character, count_table
from fuzzloom.grammar.syntax.ir import Chars, Choice, Entry, Expr, Ref, Regex, Repeat, Rule, Seq, walk
from fuzzloom.grammar.tree.node import Node, leaf

Draw = Callable[[Stream, list[Any], int], None]
DrawExactly = Callable[[Stream, list[Any], int, int], None]

_LIGHT = 4096  # an expression that costs at most this is not metered
_RAREST = 1 / 1024  # a table would make rarer values much likelier than the grammar does
_INLINE_DEPTH = 4
_INLINE_SIZE = 24
_MAX_ITEMS = 256  # of a sequence in one function, since compiling one cannot be stopped midway
_MAX_EXTRA_DEPTH = 20
_FEW = 6  # up to so many bytes on average, a loop is faster than `bytes(islice(...))`
_MAX_READY = 64  # the longest ready-made range
_ALL_BYTES = bytes(range(256))


class CodeGenerator:
    _inline_depth = _INLINE_DEPTH

    def __init__(self, plan: Plan, make: Callable[[Rule, Stream, int], Node], *, traced: bool) -> None:
        """`make` gives a finished node of a rule. If `traced`, each alternative taken appends a Trace."""
        self._graph, self._costs, self._traced = plan.graph, plan.costs, traced
        self._domains, self._meter = Domains(plan.graph), plan.graph.meter
        self._names: dict[str, Any] = {each.__name__: each for each in _RUNTIME}
        self._names |= {"make": make, "meter": self._meter}
        self._functions: dict[tuple[Expr, bool], str] = {}
        self._pending: deque[tuple[Expr, bool]] = deque()
        self._lists: list[tuple[str, list[str]]] = []
        self._parts: set[Seq] = set()  # the chunks into which long sequences are split
        self._tabulated: dict[Expr, list[Entry] | None] = {}
        self._tables: dict[int, str] = {}
        self._fallible = plan.graph.above(
            rule for rule in plan.graph.rules if rule.constrained or rule.generator
        )
        self._recursing: set[Expr] = set()  # the parts of recursive rules that lead on to recursive rules
        for rule in plan.graph.rules:
            self._domains.of(rule.body)
            if rule in plan.graph.recursive:
                parts = rule.parts()
                self._recursing.update(part for part in parts if self._refers(part, plan.graph.recursive))

    def draw(self, expr: Expr) -> Draw:
        return self._compiled(expr, False)  # type: ignore[no-any-return]

    def draw_exactly(self, repeat: Repeat) -> DrawExactly:
        """The function takes the number of iterations as its last argument."""
        return self._compiled(repeat, True)  # type: ignore[no-any-return]

    def _compiled(self, expr: Expr, counted: bool) -> Any:
        name = self._function(expr, counted)
        while self._pending:
            expr, counted = key = self._pending[0]
            if isinstance(expr, Repeat) and counted:
                lines = ["if n0 > 64: meter.spend(n0 // 8)", *self._loop(expr, "n0", "d", 0, optional=False)]
            elif isinstance(expr, Seq) and expr in self._parts:
                lines = list(self._items(expr.items, "d", 0))
            else:
                lines = list(self._lines(expr, "d", 0))
            self._meter.spend(50 * len(lines))
            head = f"def {self._functions[key]}(s, o, d, n0=0):"
            exec("\n".join([head, *_indented(lines)]), self._names)
            self._pending.popleft()
        while self._lists:
            constant, functions = self._lists.pop()
            self._names[constant] = [self._names[function] for function in functions]
        return self._names[name]

    def _function(self, expr: Expr, counted: bool = False) -> str:
        if (expr, counted) not in self._functions:
            self._functions[expr, counted] = f"f{len(self._functions)}"
            self._pending.append((expr, counted))
        return self._functions[expr, counted]

    def _refers(self, expr: Expr, rules: set[Rule]) -> bool:
        parts = walk(expr, self._meter) if rules else ()
        return any(type(part) is Ref and part.rule in rules for part in parts)

    def _constant(self, value: object) -> str:
        self._names[name := f"c{len(self._names)}"] = value
        return name

    def _entries(self, expr: Expr) -> list[Entry] | None:
        if expr not in self._tabulated:
            self._tabulated[expr] = self._tabulate(expr)
        return self._tabulated[expr]

    def _tabulate(self, expr: Expr) -> list[Entry] | None:
        """The values of the expression, if one byte can choose among them fairly."""
        entries = self._domains.of(expr)
        self._meter.spend(2 + len(entries or ()) // 8)
        if not entries:
            return entries
        if isinstance(expr, Seq | Choice | Repeat) and min(entry.weight for entry in entries) < _RAREST:
            return None
        inner = expr.item if isinstance(expr, Regex) else expr.rule.body if isinstance(expr, Ref) else None
        return None if isinstance(inner, Seq | Choice | Repeat) and not self._entries(inner) else entries

    def _lookup(self, entries: list[Entry]) -> tuple[str, str]:
        """The name of a table that a byte indexes, and "*" if its cells are tuples to unpack."""
        traced = self._traced and any(entry.traces for entry in entries)
        if id(entries) not in self._tables:
            self._meter.spend(300)
            weights = tuple([entry.weight for entry in entries])
            cells = [(entry.value, *entry.traces) if traced else entry.value for entry in entries]
            self._tables[id(entries)] = self._constant(_picker(weights)(cells))
        return self._tables[id(entries)], "*" * traced

    def _element(self, expr: Expr, d: str) -> str | None:
        """Source for an element of a tuple, if the expression needs no statement."""
        if entries := self._entries(expr):
            if len(entries) > 1:
                table, star = self._lookup(entries)
                return f"{star}{table}[next(s)]"
            value, _, traces = entries[0]
            if self._traced and traces:
                return "*" + self._constant((value, *traces))
            return self._constant(value) if value else ""
        match expr:
            case Chars(_, ranges):
                return f"character(s, {self._constant(ranges)})"
            case Regex(item):
                return self._element(item, d)
            case Ref(rule, keep=keep) if keep or not rule.plain:
                d = f"{d} - 1" if rule in self._graph.recursive else d
                node = f"make({self._constant(rule)}, s, {d})"
                if rule.plain and (elements := self._lookups(rule.body)) is not None:
                    one = elements and "," not in elements and "*" not in elements
                    name = self._constant(rule)
                    node = f"leaf({name}, {elements})" if one else f"Node({name}, [{elements}])"
                return node if keep else f"*{node}.pieces()" if self._traced else f"{node}.release()"
        return None

    def _lookups(self, expr: Expr) -> str | None:
        """Source for the elements of a list, if the expression is a few draws from tables."""
        items = expr.items if isinstance(expr, Seq) and not self._entries(expr) else [expr]
        if len(items) > _INLINE_SIZE or not all(map(self._entries, items)):
            return None
        return ", ".join(filter(None, [self._element(item, "d") for item in items]))

    def _lines(self, expr: Expr, d: str, depth: int) -> Iterator[str]:
        self._meter.spend(10)
        element = self._element(expr, d)
        if element is not None:
            yield from _append([element])
        elif depth >= self._inline_depth:
            yield f"{self._function(expr)}(s, o, {d})"
        elif isinstance(expr, Regex):
            yield from self._lines(expr.item, d, depth)
        elif isinstance(expr, Ref) and expr.rule in self._graph.recursive:
            yield f"{self._function(expr.rule.body)}(s, o, {d} - 1)"
        elif isinstance(expr, Ref):
            small = len(expr.rule.parts()) <= _INLINE_SIZE
            yield from self._lines(expr.rule.body, d, depth + 1 if small else self._inline_depth)
        elif isinstance(expr, Seq):
            yield from self._sequence(expr, d, depth)
        elif isinstance(expr, Choice):
            yield from self._choice(expr, d, depth)
        elif isinstance(expr, Repeat):
            yield from self._repeat(expr, d, depth)

    def _sequence(self, seq: Seq, d: str, depth: int) -> Iterator[str]:
        sharing = sum(item in self._recursing for item in seq.items)
        d = f"({d}) // {sharing}" if sharing > 1 else d
        if len(seq.items) <= _MAX_ITEMS:
            yield from self._items(seq.items, d, depth)
            return
        for start in range(0, len(seq.items), _MAX_ITEMS):
            part = Seq(seq.items[start : start + _MAX_ITEMS])
            self._parts.add(part)
            yield f"{self._function(part)}(s, o, {d})"

    def _items(self, items: Sequence[Expr], d: str, depth: int) -> Iterator[str]:
        elements: list[str] = []
        for item in items:
            element = self._element(item, d)
            if element is None:
                yield from _append(elements)
                yield from self._lines(item, d, depth)
                elements = []
            else:
                elements.append(element)
        yield from _append(elements)

    def _may_grow(self, expr: Expr, d: str) -> str | None:
        """Source for the test that there is budget left to grow, or None if the expression is small."""
        if self._costs.most(expr) <= _LIGHT:
            return None
        return f"{d} > 0 and meter.room > 0" if expr in self._recursing else "meter.room > 0"

    def _price(self, expr: Expr) -> int:
        most = self._costs.most(expr)
        return int(most if most <= _LIGHT else self._costs.least(expr))

    def _choice(self, choice: Choice, d: str, depth: int) -> Iterator[str]:
        options, picked = list(choice.options), f"k{depth}"
        draw = f"next(s) % {len(options)}" if len(options) <= 256 else f"below(s, {len(options)})"
        fallible = self._refers(choice, self._fallible)
        if condition := self._may_grow(choice, d):
            if choice in self._recursing or self._costs.most(options[0]) > _LIGHT * 16:
                cheapest = min(range(len(options)), key=lambda at: self._costs.least(options[at]))
                options.insert(0, options.pop(cheapest))
            yield f"{picked} = {draw} if {condition} else 0"
            yield f"meter.occupy({self._constant(tuple(map(self._price, options)))}[{picked}])"
        else:
            yield f"{picked} = {draw}"
        if not fallible and len(options) <= 8:
            texts = [self._text(option) for option in options]
            branches = [(f"{picked} == {at}", option) for at, option in enumerate(options)]
            keyword = "if"
            if sum(map(bool, texts)) > 1:
                yield f"if v := {self._constant(texts)}[{picked}]: o.append(v)"
                branches = [branch for branch, text in zip(branches, texts, strict=True) if not text]
                keyword = "elif"
            for test, option in branches:
                yield "else:" if test is branches[-1][0] else f"{keyword} {test}:"
                yield from _indented(list(self._lines(option, d, depth + 1)))
                keyword = "elif"
            return
        functions = self._constant(None)
        self._lists.append((functions, [self._function(option) for option in options]))
        call = f"{functions}[{picked}](s, o, {d})"
        rescue = f"_fall_back({functions}, {picked}, s, o, {d}, mark, meter)"
        yield from ["mark = len(o)", f"try: {call}", f"except Backtrack: {rescue}"] if fallible else [call]

    def _text(self, expr: Expr) -> Piece:
        """The one value of the expression, or b"" if appending it is not all there is to do."""
        entries = self._entries(expr)
        single = entries and len(entries) == 1 and not (self._traced and entries[0].traces)
        return entries[0].value if entries and single else b""

    def _repeat(self, repeat: Repeat, d: str, depth: int) -> Iterator[str]:
        lo, hi, count = repeat.lo, repeat.hi, f"n{depth}"
        condition = self._may_grow(repeat, d)
        table = () if lo == hi else count_table(lo, hi, self._costs.most(repeat.item))
        if (
            table
            and not condition
            and min(table) >= 0
            and max(table) <= _MAX_READY
            and repeat not in self._recursing
        ):
            yield from self._loop(
                repeat, f"{self._constant(table)}[next(s)]", d, depth, optional=True, counts=table
            )
            return
        if lo == hi:
            yield f"{count} = {lo}"
        else:
            drawn = f"{self._constant(table)}[next(s)]"
            yield (f"{count} = {drawn} if {condition} else {lo}" if condition else f"{count} = {drawn}")
            if hi is not None and -1 in table:
                yield f"if {count} < 0: {count} = {lo} + below(s, {min(hi - lo, _LIGHT) + 1})"
        if condition:
            yield f"meter.occupy({count} * {self._price(repeat.item)})"
        yield from self._loop(repeat, count, d, depth, optional=lo != hi)

    def _loop(
        self, repeat: Repeat, count: str, d: str, depth: int, *, optional: bool, counts: tuple[int, ...] = ()
    ) -> Iterator[str]:
        """If `count` is source that draws from the table `counts`, ready-made ranges take its place."""
        item, (entries, width) = repeat.item, self._run(repeat.item)
        if entries and len(entries) > 1:
            table, star = self._lookup(entries)
            drawn = f"islice(s, {count} * {width})" if width > 1 else f"islice(s, {count})"
            if star or any(isinstance(entry.value, str) or len(entry.value) != 1 for entry in entries):
                yield f"for byte in {drawn}: " + next(_append([f"{star}{table}[byte]"]))
            elif counts and sum(counts) < _FEW * len(counts) and width == 1:
                first = f"{table}[next(s)]" if repeat.lo else 'b""'
                yield f"r = {self._constant(_ranges(counts, min(repeat.lo, 1)))}[next(s)]"
                yield from [f"v = {first}", f"for _ in r: v += {table}[next(s)]", "o.append(v)"]
            else:
                values = b"".join(self._names[table])
                translated = "" if values == _ALL_BYTES else f".translate({self._constant(values)})"
                yield f"o.append(bytes({drawn}){translated})"
            return
        d = f"({d}) // {count}" if repeat in self._recursing else d
        lines = list(self._lines(item, d, depth + 1))
        if optional and self._refers(item, self._fallible):
            give_up = [f"del o[m{depth}:]", f"if t{depth} < {repeat.lo}: raise", "break"]
            handler = ["except Backtrack:", *_indented(give_up)]
            lines = [f"m{depth} = len(o)", "try:", *_indented(lines), *handler]
        if counts:
            turns = f"{self._constant(_ranges(counts, 0))}[next(s)]"
        else:
            turns = f"range({count}) if {count} <= {_LIGHT} else meter.paced({count})"
        yield f"for t{depth} in {turns}:"
        yield from _indented(lines)

    def _run(self, expr: Expr) -> tuple[list[Entry] | None, int]:
        """The table and the count, if the expression is just so many draws from one table."""
        for _ in range(_INLINE_DEPTH):
            if entries := self._entries(expr):
                return entries, 1
            match expr:
                case Regex(item):
                    expr = item
                case Ref(rule, keep=False) if rule.plain:
                    expr = rule.body
                case Repeat(item, lo, hi) if lo == hi and lo <= _LIGHT:
                    return self._entries(item), lo
                case Seq((first, *others)) if all(self._entries(o) == self._entries(first) for o in others):
                    return self._entries(first), 1 + len(others)
        return None, 0


@lru_cache(maxsize=256)
def _ranges(counts: tuple[int, ...], start: int) -> tuple[tuple[int, ...], ...]:
    """Tuples, because a loop over one starts sooner than a loop over a range."""
    ranges = {count: tuple(range(start, count)) for count in set(counts)}
    return tuple(ranges[count] for count in counts)


@lru_cache(maxsize=256)
def _picker(weights: tuple[float, ...]) -> Callable[[list[Any]], Any]:
    """Spreads as many cells as there are weights over the 256 values of a byte."""
    even = len(set(weights)) == 1
    return itemgetter(*([byte % len(weights) for byte in range(256)] if even else apportion(weights)))


def _append(elements: Sequence[str]) -> Iterator[str]:
    elements = [element for element in elements if element]
    if len(elements) == 1 and not elements[0].startswith("*"):
        yield f"o.append({elements[0]})"
    elif elements:
        yield f"o += ({', '.join(elements)},)"


def _indented(lines: list[str]) -> list[str]:
    return [f" {line}" for line in lines or ["pass"]]


def _fall_back(
    options: list[Draw], failed: int, stream: Stream, out: list[Any], budget: int, mark: int, meter: Meter
) -> None:
    """Takes the next alternative whose clauses can be met."""
    for draw in options[failed + 1 :] + options[:failed] if budget > -_MAX_EXTRA_DEPTH else ():
        del out[mark:]
        try:
            draw(stream, out, budget)
            return
        except Backtrack:
            meter.spend(10)
    raise Backtrack


_RUNTIME: list[Any] = [
    Node,
    leaf,
    Backtrack,
    islice,
    below,
    character,
    _fall_back,
]  # what compiled code calls
