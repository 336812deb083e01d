"""Soft constraints: asks an output for a better value again and again, and keeps each change that helps."""

from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import product
from numbers import Real
from typing import Protocol

from fuzzloom.grammar.compile.formulas import BEST, ROOT, Atom, Formula, Objective, holds
from fuzzloom.grammar.compile.inversion import Values
from fuzzloom.grammar.errors import Backtrack, OutOfTime, Snippet, describe
from fuzzloom.grammar.solve.editor import Editor, Scope
from fuzzloom.grammar.solve.repairs import Repairs
from fuzzloom.grammar.streams import Stream, below, hashed
from fuzzloom.grammar.tree.node import MISSING, Node
from fuzzloom.grammar.tree.select import Bindings, index_of

Score = Fraction | int | float  # higher is better

# The effort is a number of steps and not a time, so that the same choices give the same output.
_STEPS = 32
_FAILURES = 8
_LARGE = 4096  # an output is not made to grow past so many bytes
_WORST = float("-inf")
_TOO_SLOW = "the search for a better value outlasted the time limit (--give-up, seconds=)"


class Enforcer(Protocol):
    def satisfy(self, node: Node, stream: Stream, /) -> Node: ...

    def enforce(self, formula: Formula, scope: Scope, bindings: Bindings, /) -> int: ...

    def blame(self, snippet: Snippet, note: str = "", /) -> None: ...


class Optimizer:
    def __init__(self, objectives: list[Objective], editor: Editor, repairs: Repairs, solver: Enforcer):
        self._objectives, self._editor, self._repairs, self._solver = objectives, editor, repairs, solver
        self._errors: dict[Objective, Exception] = {}

    def improve(self, root: Node, stream: Stream, steered: bool) -> None:
        """The root meets its clauses before and after. Raises Backtrack if an objective has no value."""
        # A fuzzer's input decides where the search starts, and its remaining bytes are left for other draws.
        stream = hashed(repr(root.read()).encode()) if steered else stream
        scores, failures = self._scores(root), [0] * len(self._objectives)
        strides: list[Score] = [0] * len(scores)  # by how much a step is to surpass the present value
        for _, at in product(range(_STEPS), range(len(self._objectives))):
            objective = self._objectives[at]
            if failures[at] >= _FAILURES or (objective.is_condition and scores[at] == max(objective.sign, 0)):
                continue
            mark, size = len(self._editor.undo_log), max(_LARGE, len(root.read()))
            try:
                self._step(objective, root, stream, strides[at])
                if root.rule.constrained:
                    self._solver.satisfy(root, stream)
                now = self._scores(root)
                no_worse = all(new >= old for new, old in zip(now, scores, strict=True))
                if no_worse and now != scores and len(root.read()) <= size:
                    strides[at] = 0 if scores[at] == _WORST else 2 * (now[at] - scores[at])
                    scores = now
                    continue
            except Backtrack:
                pass
            except OutOfTime:
                if scores[at] != _WORST:  # otherwise what the expression raised says more
                    self._solver.blame(objective.measured.snippet, _TOO_SLOW)
                raise
            self._editor.undo(mark)
            failures[at] += 1
            strides[at] /= 8
        for objective, score in zip(self._objectives, scores, strict=True):
            if score == _WORST:
                self._solver.blame(
                    objective.measured.snippet, f"it raised {describe(self._errors[objective])}"
                )
                raise Backtrack

    def _step(self, objective: Objective, root: Node, stream: Stream, stride: Score) -> None:
        scope = Scope(root, stream, False, 1, index_of(root), {}, self._editor.version)
        bindings, measured, atom = {ROOT: root}, objective.measured.formula, objective.improved.formula
        if objective.is_condition and (objective.sign > 0 or atom is not measured):
            self._solver.enforce(atom, scope, bindings)
            return
        if isinstance(measured, Atom) and isinstance(atom, Atom):
            with suppress(Exception):  # there is no node to change, or the expression raised
                found = measured.find(scope.index, bindings)
                chosen = {
                    name: each[below(stream, len(each))]
                    for name, each in zip(measured.names, found, strict=True)
                }
                now = _number(measured, list(chosen.values()))
                objective.namespace.assign(
                    BEST, now + objective.sign * type(now)(stride if atom.inverses else 0)
                )
                values = [chosen[name] for name in atom.names]
                if self._surpass(atom, values, scope, bindings):
                    return
        self._editor.redraw(root, scope, stream)

    def _surpass(self, atom: Atom, values: Values, scope: Scope, bindings: Bindings) -> bool:
        """Computing a value comes first, because only that keeps within the bounds that the clauses set."""
        repairs, inverses = self._repairs, atom.inverses
        if not inverses:
            return repairs.search(atom, values, atom.shared, scope, partial(atom.distance, values))
        inverse = inverses[below(scope.stream, len(inverses))]
        computed = repairs.invert(inverse, atom, values, scope, bindings)
        return computed or repairs.repair(atom, values, atom.shared, scope, bindings)

    def _scores(self, root: Node) -> list[Score]:
        index, scores = index_of(root), list[Score]()
        for objective in self._objectives:
            formula = objective.measured.formula
            if not isinstance(formula, Atom):
                scores.append(objective.sign * holds(formula, index, {ROOT: root}))
                continue
            read = Atom.test if objective.is_condition else _number
            total, count = Fraction(), 0
            try:
                for values in product(*formula.find(index, {ROOT: root})):
                    root.rule.meter.spend(10)
                    total, count = total + Fraction(read(formula, values)), count + 1
                scores.append(objective.sign * total / max(count, 1))
            except Exception as error:
                self._errors[objective] = error
                scores.append(_WORST)
        return scores


def _number(atom: Atom, values: Values) -> int | float:
    if any(value is MISSING for value in values):
        raise IndexError("there is no such child")
    result = atom.evaluate(*values)
    result = result.to_int() if isinstance(result, Node) else result
    if not isinstance(result, Real):
        raise TypeError(f"a soft constraint must be a number or a condition, not {type(result).__name__}")
    return int(result) if isinstance(result, int) else float(result)
