"""The solver's loop: it repairs a node's clauses in order, round after round, until all hold at once."""

from collections import Counter
from contextlib import suppress
from functools import cached_property, partial
from itertools import product, tee
from math import prod
from typing import Any, NoReturn

from fuzzloom.grammar.compile.formulas import (
    ROOT,
    And,
    Atom,
    Forall,
    Formula,
    Or,
    Quantifier,
    atoms,
    distance,
    has_many_combinations,
    holds,
)
from fuzzloom.grammar.compile.inversion import Values
from fuzzloom.grammar.compile.plan import Plan
from fuzzloom.grammar.compile.sizes import BITS, ZERO, SizeTable
from fuzzloom.grammar.errors import (
    Backtrack,
    GrammarError,
    OutOfTime,
    Runaway,
    Snippet,
    describe,
    unsatisfied,
)
from fuzzloom.grammar.generate.builder import Builder
from fuzzloom.grammar.limits import MAX_OUTPUT_BYTES, RECURSION_BUDGET, ROOM
from fuzzloom.grammar.pieces import Piece, to_bits
from fuzzloom.grammar.solve.calibration import Fits, calibrate
from fuzzloom.grammar.solve.editor import Editor, Scope
from fuzzloom.grammar.solve.fastpath import FastPath, has_fast_path
from fuzzloom.grammar.solve.optimizer import Optimizer
from fuzzloom.grammar.solve.repairs import Cost, Flags, Repairs
from fuzzloom.grammar.streams import Stream, below, hashed, simplified
from fuzzloom.grammar.tree.node import Node
from fuzzloom.grammar.tree.select import Bindings, index_of

# A formula held already, holds after a repair, or needs another check because the tree changed.
HELD, REPAIRED, CHANGED = range(3)

_ROUNDS = 12
_MAX_EFFORT = 64
_MAX_NESTED_SEARCHES = 100
_SHALLOW = 2  # the recursion budget after searches have run away
_MAX_CONFLICTS = 1 << 20
_MAX_LEVEL = 6  # of simplifying the choices
_WITNESS_REPAIRS = 3
_WARM_UP = 16  # the outputs after which compiling the fast path is likely to pay
_CREDIT = 32  # the fast path earns 1 when it succeeds and pays 2 when it gives up; at 0 it is dropped

_TIMED_OUT = "no output could be made within the time limit (--give-up, seconds=)"
_UNFIT = (
    f"an output must be whole bytes, and at most {MAX_OUTPUT_BYTES:,} of them;"
    " --bits (bits=True) writes each bit as 0 or 1"
)


class Solver:
    def __init__(self, plan: Plan, traced: bool, allow_python: bool, bits: bool) -> None:
        self._top, self._constraints = plan.top, plan.constraints
        self._builder = Builder(plan, self, traced=traced, seeds_random=allow_python)
        self._editor = Editor(plan, self._builder, self)
        self._meter, self._steered, self._effort = plan.graph.meter, False, 1
        self._blamed: Counter[Snippet] = Counter()
        self._notes: dict[Snippet, str] = {}
        self._working_on: Snippet | None = None
        self._conflicts = (
            0  # the bytes of generated values on which the combinations of an equation disagreed
        )
        every_atom = (
            atom for own in plan.constraints.values() for c in own.clauses for atom in atoms(c.formula)
        )
        self._walks = any(atom.tree_use.walks for atom in every_atom)
        self._searches = 0  # how many are under way, each inside the one before
        self._builder.code.draw(plan.top.body)
        # Calibrating makes nodes, and repairing those may use the fits that are already there.
        fits: Fits = {}
        self._repairs = Repairs(self._editor, fits)
        fits.update(calibrate(plan, self._builder))
        self._optimizer = Optimizer(plan.objectives, self._editor, self._repairs, self)
        self._bits = bits
        # Starting again would run a spec's own Python twice, and that may keep state.
        self._plan, self._fast_path_allowed = plan, not (traced or allow_python or bits)
        self._fast_path: FastPath | None = None
        self._outputs, self._credit = 0, _CREDIT

    def output(self, stream: Stream, steered: bool) -> tuple[bytes, Stream]:
        """The next output, and the rest of the stream."""
        if self._fast_path and self._credit > 0:
            stream, ahead = tee(stream)
            self._steered, self._effort = steered, 1
            try:
                value = self._fast_path.output(ahead, steered)
                if type(value) is bytes and len(value) <= MAX_OUTPUT_BYTES:
                    self._credit += 1
                    return value, ahead
            except (Backtrack, RecursionError, OutOfTime, Runaway):
                pass
            finally:
                self._editor.undo_log.clear()
            self._credit -= 2
            self._meter.room = ROOM
        output = self.written(self.solve(stream, steered).read())
        self._outputs += 1
        if self._outputs == _WARM_UP and self._fast_path_allowed:
            with suppress(OutOfTime, RecursionError):
                if has_fast_path(self._plan):
                    self._fast_path = FastPath(self._plan, self._builder, self._repairs)
        return output, stream

    def written(self, value: Piece) -> bytes:
        """An output as the user gets it."""
        return to_bits(value).encode() if self._bits or isinstance(value, str) else value

    def solve(self, stream: Stream, steered: bool) -> Node:
        """Makes a whole output, starting afresh after each failure until the time is up."""
        self._steered, self._effort, self._working_on, self._conflicts = steered, 1, None, 0
        if self._blamed:
            self._blamed.clear()
        editor, attempt, level, problem = self._editor, 0, 1, _TIMED_OUT
        try:
            while True:
                try:
                    choices = stream if level == 1 else simplified(stream, level)
                    node = self._builder.make(self._top, choices, editor.budget)
                    if self._plan.objectives:
                        self._optimizer.improve(node, stream, steered)
                    value = node.release()
                    value = self.written(value) if self._bits else value
                    if isinstance(value, bytes) and len(value) <= MAX_OUTPUT_BYTES:
                        return node
                    problem = _UNFIT
                    if not self._can_be_whole_bytes:
                        raise GrammarError(self._top.place, problem)
                except (Backtrack, RecursionError):
                    pass
                except Runaway:
                    editor.budget = min(editor.budget // 2, _SHALLOW)
                finally:
                    editor.undo_log.clear()
                attempt += 1
                stream = hashed(b"%d %d" % (attempt, below(stream, 1 << 32))) if steered else stream
                self._effort = min(_MAX_EFFORT, 1 << attempt // 3)
                if self._walks or self._conflicts > _MAX_CONFLICTS:
                    # These clauses get harder with each node, so a smaller output beats a longer search.
                    level, self._effort = level % _MAX_LEVEL + 1, min(_MAX_EFFORT, 1 << attempt // 24)
                self._meter.room = ROOM
                self._meter.spend(100)
        except OutOfTime:
            self._give_up(problem)
        finally:
            editor.budget = RECURSION_BUDGET

    @cached_property
    def _can_be_whole_bytes(self) -> bool:
        lo, hi, step = SizeTable(BITS, self._plan.graph, [self._top]).of(self._top.body) or ZERO
        return self._bits or any(size % 8 == 0 for size in range(lo, hi + 1, step or 1)[:8])

    def blame(self, snippet: Snippet, note: str = "") -> None:
        self._blamed[snippet] += 1
        self._notes[snippet] = note

    def _give_up(self, problem: str) -> NoReturn:
        snippets = [snippet for snippet, _ in self._blamed.most_common()]
        if not snippets and (self._working_on is None or problem == _UNFIT):
            raise GrammarError(self._top.place, problem) from None
        snippets = snippets or list(filter(None, [self._working_on]))
        note = self._notes.get(snippets[0])
        raise unsatisfied(snippets, "found no output that meets", f"; {note}" if note else "") from None

    def satisfy(self, root: Node, stream: Stream) -> Node:
        editor, constraints = self._editor, self._constraints[root.rule]
        scope, bindings = Scope(root, stream, self._steered, self._effort, {}, {}), {ROOT: root}
        active, held, planned = constraints.clauses, 0, -1
        while scope.round < _ROUNDS:
            if planned != editor.version:
                planned, held = editor.version, 0
                if constraints.indexed:
                    present = self._refresh(scope).keys()
                    active = [clause for clause in constraints.clauses if present >= clause.needs]
            for clause in active:
                if clause.free and scope.version != editor.version:
                    self._refresh(scope)
                self._working_on = clause.snippet
                try:
                    outcome = self.enforce(clause.formula, scope, bindings)
                except Backtrack:
                    self.blame(clause.snippet, _explain(clause.formula))
                    raise
                held = held + 1 if outcome == HELD else 1 if outcome == REPAIRED else 0
                if held >= len(active) and planned == editor.version:
                    return root
                if outcome != HELD and scope.round > 1:
                    self.blame(clause.snippet, _explain(clause.formula))
            if not active:
                return root
            scope.round += 1
        raise Backtrack

    def _refresh(self, scope: Scope) -> dict[str, list[Node]]:
        if scope.version != self._editor.version:
            scope.index, scope.version = index_of(scope.root), self._editor.version
        return scope.index

    def enforce(self, formula: Formula, scope: Scope, bindings: Bindings) -> int:
        if isinstance(formula, Atom):
            return self._enforce_atom(formula, scope, bindings)
        self._meter.spend(5)
        if isinstance(formula, And):
            outcomes = [self.enforce(part, scope, bindings) for part in formula.parts]
        elif isinstance(formula, Forall):
            cases = formula.cases(scope.index, bindings)
            outcomes = [self.enforce(formula.body, scope, case) for case in cases]
        elif isinstance(formula, Or):
            return self._enforce_either(formula, scope, bindings)
        else:
            return self._enforce_one(formula, scope, bindings)
        return CHANGED if any(outcomes) else HELD

    def _enforce_either(self, formula: Or, scope: Scope, bindings: Bindings) -> int:
        if holds(formula, scope.index, bindings):
            return HELD
        # In `not A or B`, breaking A would be the easy way out, and B would hardly ever be seen.
        positive = [part for part in formula.parts if not (isinstance(part, Atom) and part.negative)]
        parts = positive if positive and scope.round <= 1 else formula.parts
        stream = scope.choices(list(bindings.values())[-1:])
        self.enforce(parts[below(stream, len(parts))], scope, bindings)
        return CHANGED

    def _enforce_one(self, formula: Quantifier, scope: Scope, bindings: Bindings) -> int:
        cases = formula.cases(scope.index, bindings)
        for case in cases:
            if holds(formula.body, scope.index, case):
                scope.witnesses[formula] = case[formula.variable]
                return HELD
        taken = {id(node) for other, node in scope.witnesses.items() if other is not formula}
        spare = [case for case in cases if id(case[formula.variable]) not in taken]
        stream = scope.choices(list(bindings.values())[-1:])
        if self._walks:  # in a tree that is made in full, each of these steps is costly
            self._count_failure(scope, _WITNESS_REPAIRS)
        if not spare and (not cases or next(stream) % 2):
            found = [case[formula.variable] for case in cases]
            if not self._repairs.add_one(formula.domain, found, scope, bindings):
                node = scope.root if scope.round % 2 else list(bindings.values())[-1]
                self._editor.redraw(node, scope, stream)
            return CHANGED
        case = (spare or cases)[below(stream, len(spare or cases))]
        scope.witnesses[formula] = case[formula.variable]
        self.enforce(formula.body, scope, case)
        return CHANGED

    def _enforce_atom(self, atom: Atom, scope: Scope, bindings: Bindings) -> int:
        found = atom.find(scope.index, bindings)
        combinations = prod(map(len, found))
        if combinations == 1 and atom.definition and not scope.round:
            only, version = [each[0] for each in found], self._editor.version
            held = self._repairs.define(atom, atom.definition, only, scope)
            if held is not None:
                return HELD if held else REPAIRED if version == self._editor.version else CHANGED
            if not atom.test(only):
                self._repair(atom, only, atom.shared, scope, bindings)
            return CHANGED
        if combinations > 8 and has_many_combinations(found):
            return self._enforce_groups(atom, found, scope, bindings)
        outcome, version = HELD, self._editor.version
        for values in product(*found):
            if not atom.test(values):
                shared = atom.shared if combinations == 1 else _shared(values, found)
                if not self._repair(atom, values, shared, scope, bindings):
                    return CHANGED
                tested = combinations == 1 and version == self._editor.version and atom.nodes == atom.names
                outcome = REPAIRED if tested else CHANGED
        return outcome

    def _enforce_groups(self, atom: Atom, found: list[list[Any]], scope: Scope, bindings: Bindings) -> int:
        outcome, grouped = HELD, atom.equivalence_classes(found)
        for groups in product(*grouped):
            while not atom.test(values := [group[-1] for group in groups]):
                outcome = CHANGED
                before = [(group, group[-1].read()) for group in groups if len(group) > 1]
                if not self._repair(atom, values, _shared(groups, grouped), scope, bindings):
                    return CHANGED
                # The other nodes of a group keep the old value, so they are tested next.
                moved = [group for group, old in before if group[-1].read() != old]
                for group in moved:
                    group.pop()
                if not moved:
                    break
        return outcome

    def _repair(self, atom: Atom, values: Values, shared: Flags, scope: Scope, bindings: Bindings) -> bool:
        if atom.definition and scope.round and any(shared):
            self._conflicts += sum([len(node.read()) for node in values if node.rule.generator])
        # Where repairs keep undoing each other, only a search that weighs all clauses at once makes progress.
        together = scope.round > 2 and scope.round % 2 and self._effort > 1
        if not together and self._repairs.repair(atom, values, shared, scope, bindings):
            return True
        cost = partial(self._distance, scope) if together else partial(atom.distance, values)
        if self._search(atom, values, shared, scope, cost):
            return True
        if not together:
            self._count_failure(scope, 1)
            self._backtrack(atom, values, scope)
        return False

    def _count_failure(self, scope: Scope, spare: int) -> None:
        scope.failures += 1
        if scope.failures > self._effort + spare:
            raise Backtrack

    def _search(self, atom: Atom, values: Values, shared: Flags, scope: Scope, cost: Cost) -> bool:
        """In a recursive rule, each node that a search draws may need a search of its own, without end."""
        if self._searches > _MAX_NESTED_SEARCHES and atom.is_opaque_equation:
            raise Runaway
        self._searches += 1
        try:
            return self._repairs.search(atom, values, shared, scope, cost)
        finally:
            self._searches -= 1

    def _distance(self, scope: Scope) -> float:
        index, bindings = self._refresh(scope), {ROOT: scope.root}
        clauses = self._constraints[scope.root.rule].clauses
        return sum([distance(clause.formula, index, bindings) for clause in clauses])

    def _backtrack(self, atom: Atom, values: Values, scope: Scope) -> None:
        """Redraws an ancestor of the failing nodes. Later rounds may go further up."""
        stream = scope.choices([scope.root])
        nodes = [values[slot] for slot in atom.order if isinstance(values[slot], Node)]
        node = nodes[scope.round % len(nodes)] if nodes else scope.root
        for _ in range(1 + below(stream, 1 + scope.round)):
            if node is not scope.root:
                node = scope.root if node.holder is None else node.holder
        self._editor.redraw(node, scope, stream)


def _shared(values: Values, found: list[list[Any]]) -> list[bool]:
    """Marks the values that other combinations rely on: those in all of them, or in an earlier one."""
    later = [value is not each[0] for value, each in zip(values, found, strict=True)]
    return [len(each) == 1 or sum(later) > own for each, own in zip(found, later, strict=True)]


def _explain(formula: Formula) -> str:
    for atom in atoms(formula):
        if atom.compares_symbols:
            return "two different symbols are never equal as trees, so compare their str()"
        if atom.error:
            return f"it raised {describe(atom.error)}"
    return ""
