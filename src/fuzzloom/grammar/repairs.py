"""Making one atom true for one combination of nodes: by computing a value or a size, or else by search."""

import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from fuzzloom.grammar.building import Builder
from fuzzloom.grammar.drawing import Stream, below
from fuzzloom.grammar.editing import Editor, Scope, movable
from fuzzloom.grammar.formulas import Atom, atoms
from fuzzloom.grammar.gauges import Gauge, calibrate
from fuzzloom.grammar.graph import Graph
from fuzzloom.grammar.handles import Handle
from fuzzloom.grammar.limits import METER
from fuzzloom.grammar.model import Kind, Rule
from fuzzloom.grammar.selectors import Bindings, Child, Mode, Selector
from fuzzloom.grammar.sizes import BITS, Measure
from fuzzloom.grammar.tree import MISSING, Node
from fuzzloom.grammar.views import Affix, Content, Real, Size, Tally

_TARGETS = 24
_CHANGES = 4
_REDRAWS = 4
_SEARCH_STEPS = 64
_CHARACTERS, _CHILDREN = Measure("characters"), Measure("children")


class Repairs:
    def __init__(self, graph: Graph, builder: Builder, editor: Editor) -> None:
        self._graph, self._builder, self._editor = graph, builder, editor
        self._gauges: dict[tuple[Handle, Rule], Gauge | None] = {}
        self.patience = 1

    def calibrate(self) -> None:
        for atom in (atom for rule in self._graph.rules for c in rule.clauses for atom in atoms(c.formula)):
            for handle in (handle for handle in atom.handles if isinstance(handle.view, Tally)):
                for rule in self._graph.named.get(atom.selectors[handle.slot].symbol or "", []):
                    count = partial(_count, handle, len(atom.names))
                    self._gauges[handle, rule] = calibrate(rule, count, self._graph, self._builder)

    def define(self, atom: Atom, handle: Handle, values: Sequence[Any], scope: Scope) -> bool | None:
        """The short way for the commonest atom. True if it held, False if it does now, and else None."""
        node = values[handle.slot]
        try:
            goal = handle.goal(*values)
            if handle.current(*values) == goal:
                return True
            if node.owner is None and not node.frozen and not node.rule.generator:
                node.owner = atom
                if self._set(handle, node, goal, scope, scope.stream) and atom.test(values):
                    return False
                node.owner = None
        except Exception:  # a side raised, or is nothing that a node can be
            pass
        return None

    def mend(
        self, atom: Atom, values: Sequence[Any], busy: Sequence[bool], scope: Scope, bindings: Bindings
    ) -> bool:
        """`busy` marks the values that other combinations rely on. They are the last to be changed."""
        handles = atom.handles
        if len(handles) > 1:
            first = values[handles[0].slot]
            if scope.round or busy[handles[0].slot] or (type(first) is Node and first.owner is not None):
                handles = self._ranked(atom, values, busy, scope)
        # Drawing again keeps the grammar's own distribution, so an inequality tries that first.
        if (
            handles
            and not (handles[0].exact or scope.round)
            and type(node := values[handles[0].slot]) is Node
        ):
            stream = self._editor.noise(scope, values)
            for _ in range(_REDRAWS if node is not MISSING and not node.kids else 0):
                if self._editor.redo(node, scope, stream) and atom.test(values):
                    return True
        for handle in handles:
            if self._pull(handle, atom, values, scope, bindings):
                return True
        return not scope.round and self._rescale(atom, values, scope, bindings)

    def _rescale(self, atom: Atom, values: Sequence[Any], scope: Scope, bindings: Bindings) -> bool:
        """Brings a sum over a list near its goal by the number of nodes, which shortens the search."""
        for slot, factor in atom.shortfalls(values):
            count = round(len(values[slot]) * factor)
            if not 2 / 3 < factor < 3 / 2 and count not in (0, len(values[slot])):
                return self._recount(atom.selectors[slot], values[slot], count, scope, bindings, scope.stream)
        return False

    def _ranked(self, atom: Atom, values: Sequence[Any], busy: Sequence[bool], scope: Scope) -> list[Handle]:
        def is_taken(handle: Handle) -> bool:
            return busy[handle.slot] or getattr(values[handle.slot], "owner", None) not in (None, atom)

        handles = sorted(atom.handles, key=is_taken)
        first = below(self._editor.noise(scope, values), len(handles)) if scope.round > 2 else 0
        return handles[first:] + handles[:first]

    def _pull(
        self, handle: Handle, atom: Atom, values: Sequence[Any], scope: Scope, bindings: Bindings
    ) -> bool:
        node = values[handle.slot]
        if type(node) is not Node:
            return self._pull_list(handle, atom, values, scope, bindings)
        generator = node.rule.generator
        if node.frozen or (generator and (generator.parameters or handle.resizes or not handle.exact)):
            return False
        owner, node.owner = node.owner, atom
        # A field that is a part of what it measures may need a second go.
        for change in range(_CHANGES):
            stream = self._editor.noise(scope, values, change) if change or scope.round else scope.stream
            try:
                for target in (
                    (handle.goal(*values),)
                    if handle.computed
                    else self._targets(handle, values, scope, change)
                ):
                    if self._set(handle, node, target, scope, stream):
                        break
                else:
                    break
            except Exception:  # the far side raised, or is nothing that a node can be
                break
            if atom.test(values):
                return True
        node.owner = owner
        return False

    def _pull_list(
        self, handle: Handle, atom: Atom, values: Sequence[Any], scope: Scope, bindings: Bindings
    ) -> bool:
        stream = self._editor.noise(scope, values) if scope.round else scope.stream
        with suppress(Exception):
            for target in self._targets(handle, values, scope, 0):
                if self._recount(
                    atom.selectors[handle.slot], values[handle.slot], target, scope, bindings, stream
                ):
                    return True
        return False

    def _targets(self, handle: Handle, values: Sequence[Any], scope: Scope, salt: int) -> Iterator[Any]:
        noise = partial(self._editor.noise, scope, values, salt)
        return islice(handle.targets(values, noise, scope.round > 0), _TARGETS)

    def _set(self, handle: Handle, node: Node, target: Any, scope: Scope, stream: Stream) -> bool:
        view, editor = handle.view, self._editor
        if type(view) is Size:
            target = int(target)
            if view.unit == "children":
                return editor.resize(node, _CHILDREN, target, scope, stream)
            if view.unit == "characters" and Kind.UNICODE in node.rule.kinds and node.is_text():
                return editor.resize(node, _CHARACTERS, target, scope, stream)
            return editor.resize(node, BITS, target if view.unit == "bits" else 8 * target, scope, stream)
        if isinstance(view, (Size, Tally)):
            gauge = self._gauges.get((handle, node.rule))
            if gauge is None:
                return False
            return editor.resize(node, gauge.measure, gauge.size_for(int(target)), scope, stream)
        try:
            for value in view.spellings(
                node, target if isinstance(view, (Content, Affix, Real)) else int(target)
            ):
                if editor.assign(node, value, scope):
                    return True
        except (ValueError, OverflowError, struct.error):  # the number does not fit this view
            pass
        return False

    def _recount(
        self,
        selector: Selector,
        found: list[Node],
        target: int,
        scope: Scope,
        bindings: Bindings,
        stream: Stream,
    ) -> bool:
        """Makes a selector find `target` nodes, by remaking the smallest node that can hold them."""
        if selector.symbol is None:
            return False
        direct = bool(selector.steps) and isinstance(selector.steps[-1], Child)
        measure = Measure("children" if direct else "nodes", selector.symbol)
        if selector.steps:
            base = Selector(selector.root, selector.steps[:-1], Mode.EACH, selector.place, selector.bound)
            bases = base.find(scope.index, bindings)
        else:
            bases = [scope.root]
        holders = list(_ancestors(found[-1], bases)) if found and not direct else bases[::-1]
        for holder in holders[:_TARGETS]:
            size = measure.of_parts(holder.parts) + target - len(found)
            if not (holder.frozen or holder.rule.generator) and self._editor.resize(
                holder, measure, size, scope, stream
            ):
                return True
        return False

    def add_one(self, selector: Selector, found: list[Node], scope: Scope, bindings: Bindings) -> bool:
        stream = self._editor.noise(scope, [scope.root])
        counts = range(len(found) + 1, len(found) + 5)
        return any(self._recount(selector, found, count, scope, bindings, stream) for count in counts)

    def search(
        self, atom: Atom, values: Sequence[Any], busy: Sequence[bool], scope: Scope, cost: Callable[[], float]
    ) -> bool:
        """Redraws ever smaller parts, and keeps each change that does not raise the cost."""
        editor = self._editor
        slots = sorted(atom.order, key=busy.__getitem__)
        victims = [[node for node in _nodes(values[slot]) if node is not MISSING] for slot in slots]
        idle = [node for nodes, slot in zip(victims, slots, strict=True) if not busy[slot] for node in nodes]
        everyone = [node for nodes in victims for node in nodes]
        if not everyone:
            return False
        stream, best = editor.noise(scope, everyone, 1), cost()
        steps, stalled = _SEARCH_STEPS * self.patience, 0
        while stalled < steps:
            stalled += 1
            pool = idle if idle and stalled < steps // 2 else everyone
            node = movable(pool[0] if stalled <= _REDRAWS else pool[below(stream, len(pool))])
            mark = len(editor.journal)
            whole = stalled <= _REDRAWS or next(stream) % 8 < (2 if atom.graded else 6)
            if not (editor.redo if whole else editor.tweak)(node, scope, stream):
                continue
            METER.spend(len(node.read()) // 16)
            now = cost()
            if now < best and atom.test(values):
                return True
            if now > best or (now == best and not whole and stalled % 16):
                editor.undo(mark)
            elif now < best:
                best, stalled = now, _REDRAWS
        return False


def _count(handle: Handle, arity: int, node: Node) -> int:
    return int(handle.current(*[node] * arity))


def _nodes(value: Node | list[Node]) -> list[Node]:
    return [value] if isinstance(value, Node) else value


def _ancestors(node: Node, last: list[Node]) -> Iterator[Node]:
    ends = set(map(id, last))
    while id(node) not in ends and node.parent is not None:
        yield (node := node.parent)
