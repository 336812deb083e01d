"""Making one atom true for one combination of nodes: by computing a value or a size, or else by search."""

import struct
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from fuzzloom.grammar.compile.accessors import Affix, Content, Count, Real, Size
from fuzzloom.grammar.compile.formulas import Atom
from fuzzloom.grammar.compile.inversion import Inverse, Values
from fuzzloom.grammar.compile.sizes import BITS, Measure
from fuzzloom.grammar.solve.calibration import Fits
from fuzzloom.grammar.solve.editor import Editor, Scope, movable
from fuzzloom.grammar.streams import Stream, below
from fuzzloom.grammar.syntax.ir import Kind
from fuzzloom.grammar.syntax.selectors import Child, Mode, Selector
from fuzzloom.grammar.tree.node import MISSING, Node
from fuzzloom.grammar.tree.select import Bindings, select

Nodes = list[Node]
Cost = Callable[[], float]
Flags = Sequence[bool]  # one for each of an atom's values

_TARGETS = 24
_CHANGES = 4
_REDRAWS = 4
_SEARCH_STEPS = 64
_CHARACTERS, _CHILDREN = Measure("characters"), Measure("children")


class Repairs:
    def __init__(self, editor: Editor, fits: Fits) -> None:
        self._editor, self._fits = editor, fits

    def define(self, atom: Atom, inverse: Inverse, values: Values, scope: Scope) -> bool | None:
        """The fast path for `field == value`. True if it held, False if it was repaired, None if neither."""
        node = values[inverse.slot]
        try:
            goal = inverse.goal(*values)
            if inverse.current(*values) == goal:
                return True
            if node.owner is None and not node.frozen and not node.rule.generator:
                node.owner = atom
                if self._set(inverse, node, goal, scope, scope.stream) and atom.test(values):
                    return False
                node.owner = None
        except Exception:  # a side raised, or gave a value that no node can hold
            pass
        return None

    def repair(self, atom: Atom, values: Values, shared: Flags, scope: Scope, bindings: Bindings) -> bool:
        """`shared` marks the values that other combinations rely on. They are the last to be changed."""
        inverses = atom.inverses
        if len(inverses) > 1:
            first = values[inverses[0].slot]
            if scope.round or shared[inverses[0].slot] or (type(first) is Node and first.owner is not None):
                inverses = self._ranked(atom, values, shared, scope)
        # Drawing again keeps the grammar's own distribution, so an inequality tries that first.
        node = values[inverses[0].slot] if inverses and not (inverses[0].exact or scope.round) else None
        if type(node) is Node and node is not MISSING and not node.kids:
            stream = scope.choices(values)
            for _ in range(_REDRAWS):
                if self._editor.redraw(node, scope, stream) and atom.test(values):
                    return True
        for inverse in inverses:
            if self.invert(inverse, atom, values, scope, bindings):
                return True
        return not scope.round and self._rescale(atom, values, scope, bindings)

    def _rescale(self, atom: Atom, values: Values, scope: Scope, bindings: Bindings) -> bool:
        """Brings a sum over a list near its goal by the number of nodes, which shortens the search."""
        for slot, factor in atom.scale_factors(values):
            count = round(len(values[slot]) * factor)
            if not 2 / 3 < factor < 3 / 2 and count not in (0, len(values[slot])):
                return self._recount(atom.selectors[slot], values[slot], count, scope, bindings, scope.stream)
        return False

    def _ranked(self, atom: Atom, values: Values, shared: Flags, scope: Scope) -> list[Inverse]:
        def is_taken(inverse: Inverse) -> bool:
            return shared[inverse.slot] or getattr(values[inverse.slot], "owner", None) not in (None, atom)

        inverses = sorted(atom.inverses, key=is_taken)
        first = below(scope.choices(values), len(inverses)) if scope.round > 2 else 0
        return inverses[first:] + inverses[:first]

    def invert(self, inverse: Inverse, atom: Atom, values: Values, scope: Scope, bindings: Bindings) -> bool:
        node = values[inverse.slot]
        if type(node) is not Node:
            selector = atom.selectors[inverse.slot]
            stream = scope.choices(values) if scope.round else scope.stream
            with suppress(Exception):
                counts = self._targets(inverse, values, scope, 0)
                return any(self._recount(selector, node, count, scope, bindings, stream) for count in counts)
            return False
        generator = node.rule.generator
        if node.frozen or (generator and (generator.parameters or inverse.resizes or not inverse.exact)):
            return False
        owner, node.owner = node.owner, atom
        # A field that is a part of what it measures may have to be set again.
        for change in range(_CHANGES):
            stream = scope.choices(values, change) if change or scope.round else scope.stream
            try:
                for target in self._targets(inverse, values, scope, change):
                    if self._set(inverse, node, target, scope, stream):
                        break
                else:
                    break
            except Exception:  # the far side raised, or gave a value that no node can hold
                break
            if atom.test(values):
                return True
        node.owner = owner
        return False

    def _targets(self, inverse: Inverse, values: Values, scope: Scope, salt: int) -> Iterable[Any]:
        if inverse.computed and type(values[inverse.slot]) is Node:
            return (inverse.goal(*values),)
        choices = partial(scope.choices, values, salt)
        return islice(inverse.targets(values, choices, scope.round > 0), _TARGETS)

    def _set(self, inverse: Inverse, node: Node, target: Any, scope: Scope, stream: Stream) -> bool:
        accessor, editor = inverse.accessor, self._editor
        if isinstance(accessor, (Size, Count)):
            wanted = self.size_for(inverse, node, target)
            return wanted is not None and editor.resize(node, *wanted, scope, stream)
        try:
            target = target if isinstance(accessor, (Content, Affix, Real)) else int(target)
            for value in accessor.encodings(node, target):
                if editor.assign(node, value, scope):
                    return True
        except (ValueError, OverflowError, struct.error):  # the number does not fit this accessor
            pass
        return False

    def size_for(self, inverse: Inverse, node: Node, target: Any) -> tuple[Measure, int] | None:
        """The size at which a length or a count within the node would be `target`."""
        accessor, number = inverse.accessor, int(target)
        if not isinstance(accessor, Size):
            fit = self._fits.get((inverse, node.rule))
            return (fit.measure, fit.size_for(number)) if fit else None
        if accessor.unit == "children":
            return _CHILDREN, number
        if accessor.unit == "characters" and Kind.UNICODE in node.rule.kinds and node.is_text():
            return _CHARACTERS, number
        return BITS, number if accessor.unit == "bits" else 8 * number

    def _recount(
        self, selector: Selector, found: Nodes, target: int, scope: Scope, bindings: Bindings, stream: Stream
    ) -> bool:
        """Makes a selector find `target` nodes, by remaking the smallest node that can hold them."""
        if selector.symbol is None:
            return False
        direct = bool(selector.steps) and isinstance(selector.steps[-1], Child)
        measure = Measure("children" if direct else "nodes", selector.symbol)
        if selector.steps:
            base = Selector(selector.root, selector.steps[:-1], Mode.EACH, selector.place, selector.bound)
            bases = select(base, scope.index, bindings)
        else:
            bases = [scope.root]
        holders = list(_ancestors(found[-1], bases)) if found and not direct else bases[::-1]
        for holder in holders[:_TARGETS]:
            size = measure.of_parts(holder.parts) + target - len(found)
            fixed = holder.frozen or holder.rule.generator
            if not fixed and self._editor.resize(holder, measure, size, scope, stream):
                return True
        return False

    def add_one(self, selector: Selector, found: Nodes, scope: Scope, bindings: Bindings) -> bool:
        stream = scope.choices([scope.root])
        counts = range(len(found) + 1, len(found) + 5)
        return any(self._recount(selector, found, count, scope, bindings, stream) for count in counts)

    def search(self, atom: Atom, values: Values, shared: Flags, scope: Scope, cost: Cost) -> bool:
        """Redraws ever smaller parts, and keeps each change that does not raise the cost."""
        editor = self._editor
        slots = sorted(atom.order, key=shared.__getitem__)
        found = [(node, shared[slot]) for slot in slots for node in _nodes(values[slot])]
        candidates = [node for node, _ in found if node is not MISSING]
        unshared = [node for node, is_shared in found if node is not MISSING and not is_shared]
        if not candidates:
            return False
        stream, best = scope.choices(candidates, 1), cost()
        steps, stalled = _SEARCH_STEPS * scope.effort, 0
        while stalled < steps:
            stalled += 1
            pool = unshared if unshared and stalled < steps // 2 else candidates
            node = movable(pool[0] if stalled <= _REDRAWS else pool[below(stream, len(pool))])
            mark = len(editor.undo_log)
            whole = stalled <= _REDRAWS or next(stream) % 8 < (2 if atom.has_gradient else 6)
            if not (editor.redraw if whole else editor.mutate)(node, scope, stream):
                continue
            node.rule.meter.spend(len(node.read()) // 16)
            now = cost()
            if now < best and atom.test(values):
                return True
            if now > best or (now == best and not whole and stalled % 16):
                editor.undo(mark)
            elif now < best:
                best, stalled = now, _REDRAWS
        return False


def _nodes(value: Node | Nodes) -> Nodes:
    return [value] if isinstance(value, Node) else value


def _ancestors(node: Node, last: Nodes) -> Iterator[Node]:
    ends = set(map(id, last))
    while id(node) not in ends and node.holder is not None:
        yield (node := node.holder)
