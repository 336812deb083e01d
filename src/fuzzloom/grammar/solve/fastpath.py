"""Makes an output without a tree, where the clauses are about fields that occur once.

It takes the steps that the solver would take first, so both give the same output for the same stream. Where
those steps are not enough, it gives up, and the solver starts again from the same place in the stream.
"""

from collections.abc import Callable, Sequence
from functools import partial
from operator import itemgetter
from typing import Any

from fuzzloom.grammar.compile.formulas import Atom
from fuzzloom.grammar.compile.inversion import Inverse, Values
from fuzzloom.grammar.compile.plan import Plan
from fuzzloom.grammar.errors import Backtrack
from fuzzloom.grammar.generate.builder import Builder
from fuzzloom.grammar.generate.flat import FlatCodeGenerator
from fuzzloom.grammar.generate.sized import SizedBuilder
from fuzzloom.grammar.limits import RECURSION_BUDGET, ROOM
from fuzzloom.grammar.pieces import Piece, join
from fuzzloom.grammar.solve.editor import Scope
from fuzzloom.grammar.solve.repairs import Repairs
from fuzzloom.grammar.streams import Stream
from fuzzloom.grammar.syntax.ir import Kind, Rule
from fuzzloom.grammar.tree.node import Node

Picker = Callable[[Sequence[Any]], Sequence[Any]]  # picks the nodes of one clause from among the leaves
Action = Callable[[Values, Stream], None]
Step = tuple[Picker, Action]

_MAX_REMEMBERED = 256
_MAX_LEAVES = 1000


def has_fast_path(plan: Plan) -> bool:
    """Whether the clauses of the whole output name only leaves, and no node above those has work to do."""
    top, graph = plan.top, plan.graph
    if plan.objectives or not (top.constrained and top.branching):
        return False
    formulas = [clause.formula for clause in plan.constraints[top].clauses]
    if not all(isinstance(each, Atom) and each.symbols and not each.tree_use.climbs for each in formulas):
        return False
    fields = graph.named(*(name for atom in formulas if isinstance(atom, Atom) for name in atom.symbols))
    kept = graph.postorder([top], lambda rule: [ref.rule for ref in rule.refs() if ref.keep])
    inner = [rule for rule in kept if rule.branching and rule is not top]
    busy = any(rule.constrained or rule.generator or rule in graph.recursive for rule in inner)
    return not busy and not any(rule.branching for rule in fields)


class FastPath:
    def __init__(self, plan: Plan, builder: Builder, repairs: Repairs) -> None:
        code = FlatCodeGenerator(plan, builder.make)
        self._draw, self._leaves = code.draw(plan.top.body), code.leaves
        self._builder, self._repairs, self._meter = builder, repairs, plan.graph.meter
        formulas = [clause.formula for clause in plan.constraints[plan.top].clauses]
        self._atoms = [formula for formula in formulas if isinstance(formula, Atom)]
        self._scope = Scope(Node(plan.top, []), iter(()), False, 1, {}, {})  # no leaf hangs from its root
        self._steps: dict[tuple[Rule, ...], list[Step]] = {}

    def output(self, stream: Stream, steered: bool) -> Piece:
        """Raises Backtrack to give up."""
        leaves = self._leaves
        leaves.clear()
        parts: list[Any] = []
        self._draw(stream, parts, RECURSION_BUDGET)
        layout = tuple(leaves.values())
        nodes = [parts[at] for at in leaves]
        self._scope.steered = steered
        for pick, step in self._steps.get(layout) or self._plan_steps(layout):
            step(pick(nodes), stream)
        for at in leaves:
            parts[at] = parts[at].cached or parts[at].read()
        return join(parts)

    def _plan_steps(self, layout: tuple[Rule, ...]) -> list[Step]:
        self._meter.spend(len(layout) + 20 * len(self._atoms))
        slots: dict[str, list[int]] = {}
        for slot, rule in enumerate(layout):
            slots.setdefault(rule.name, []).append(slot)
        atoms = [atom for atom in self._atoms if all(name in slots for name in atom.symbols)]
        if len(layout) > _MAX_LEAVES or any(len(slots[name]) > 1 for atom in atoms for name in atom.symbols):
            raise Backtrack
        picks = [_picker([slots[name][0] for name in atom.symbols]) for atom in atoms]
        steps = [(pick, self._step(atom, pick(layout))) for pick, atom in zip(picks, atoms, strict=True)]
        # A later step may undo an earlier one.
        steps += [(pick, partial(_check, atom)) for pick, atom in zip(picks[:-1], atoms, strict=False)]
        if len(self._steps) >= _MAX_REMEMBERED:
            self._steps.clear()
        self._steps[layout] = steps
        return steps

    def _step(self, atom: Atom, rules: Sequence[Rule]) -> Action:
        inverse = atom.definition
        if inverse and inverse.resizes:
            rule = rules[inverse.slot]
            # Otherwise the unit of a length could depend on the node, and not just on its rule.
            one_unit = Kind.UNICODE not in rule.kinds or not rule.kinds & (Kind.BYTES | Kind.BITS)
            if rule.plain and one_unit:
                return self._resizer(atom, inverse)
        return partial(self._repair, atom)

    def _repair(self, atom: Atom, values: Values, stream: Stream) -> None:
        scope, repairs = self._scope, self._repairs
        scope.stream = stream
        if atom.definition and repairs.define(atom, atom.definition, values, scope) is not None:
            return
        if not (atom.test(values) or repairs.repair(atom, values, atom.shared, scope, {})):
            raise Backtrack

    def _resizer(self, atom: Atom, inverse: Inverse) -> Action:
        """What `_repair` comes to for the length of a plain field, with the size for each goal remembered."""
        sizes: dict[Any, tuple[SizedBuilder, int]] = {}
        goal_of, current, slot, meter = inverse.goal, inverse.current, inverse.slot, self._meter

        def size_for(node: Node, goal: Any) -> tuple[SizedBuilder, int]:
            wanted = self._repairs.size_for(inverse, node, goal)
            if wanted is None or not (sized := self._builder.sized(node.rule, wanted[0])).can_make(wanted[1]):
                raise Backtrack
            if len(sizes) < _MAX_REMEMBERED and type(goal) is int:
                sizes[goal] = sized, wanted[1]
            return sized, wanted[1]

        def resize(values: Values, stream: Stream) -> None:
            node = values[slot]
            try:
                goal = goal_of(*values)
                if current(*values) == goal:
                    return
                if node.owner is None:
                    sized, size = sizes.get(goal) or size_for(node, goal)
                    meter.room = ROOM
                    node.parts = parts = sized.parts(size, stream)
                    node.cached, node.owner = parts[0] if len(parts) == 1 else join(parts), atom
                    if atom.test(values):
                        return
            except Exception:  # a side raised, or gave a size that the field cannot have
                pass
            raise Backtrack

        return resize


def _check(atom: Atom, values: Values, _: Stream) -> None:
    if not atom.test(values):
        raise Backtrack


def _picker(slots: list[int]) -> Picker:
    return itemgetter(*slots) if len(slots) > 1 else itemgetter(slice(slots[0], slots[0] + 1))
