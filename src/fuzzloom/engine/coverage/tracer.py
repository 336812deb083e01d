"""Coverage feedback, lean or full.

Full: Atheris's instrumented copy of each function, which gives hit counts and comparisons and is about five
times slower. Lean: the plain function, with a `sys.monitoring` event that switches itself off at each line
once seen. Since a function's code can be swapped, one process takes turns at both, on one corpus.
A large target starts lean, since its shallow bugs fall in less time than instrumenting it takes.
"""

import contextlib
import gc
import io
import math
import sys
import time
from types import CodeType, FunctionType
from typing import Any

import atheris

from fuzzloom.engine.coverage.code import code_tree, functions_in
from fuzzloom.engine.coverage.features import Novelty, reveal_last_counter
from fuzzloom.engine.options import Options
from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.layout import FROZEN
from fuzzloom.reports.counting.state import ITERATIONS, LEAN_RUNS, LINES, RUNNING, BaseFuzzerState

_MONITORING: Any = getattr(sys, "monitoring", None)  # from Python 3.12
_TOOL = 4  # coverage.py and debuggers take the lower numbers

# Under `auto`, in rounds of 256 runs: one full, then this many lean.
_LEAN_ROUNDS = 5
# A run this cheap is mostly libFuzzer and the kit, so lean tracing would give up comparisons for little.
_CHEAP_NANOSECONDS = 50_000
_OPENING_RUNS = 8192
_SMALL_BYTECODE = 10_000  # Atheris rewrites this much in about a tenth of a second
# Instrumenting between runs must not add up to libFuzzer's -timeout.
_BYTECODE_AT_ONCE = 10_000


class Tracer:
    """Made before the fork, so that restarts share its instrumented code. Only the child swaps code."""

    def __init__(self, harness: Harness, options: Options, state: BaseFuzzerState, inputs: int) -> None:
        self._harness, self._totals = harness, state.totals
        self._made_from = harness, options, state, inputs
        self._merging = options.job == "merge"
        if options.job not in ("fuzz", "merge"):
            self.mode = "none"
        elif self._merging or FROZEN or not _MONITORING:
            self.mode = "full"
        else:
            self.mode = options.trace
        if self.mode != "none" and not any(name in sys.modules for name in harness.targets.names):
            raise FuzzloomError(
                "nothing is instrumented, so the fuzzer would be blind."
                ' Import the code under test inside `with instrument("its_package"):`'
            )
        self.novelty = Novelty()
        self._versions: dict[FunctionType, tuple[CodeType, CodeType]] = {}  # plain, instrumented
        self._copies: dict[tuple[str, CodeType], CodeType] = {}
        self._instrumented: set[int] = set()
        self._lines: set[tuple[str, int]] = set()
        self._target_lines: set[tuple[str, int]] = set()
        self._marked_run = self._round = 0
        self._full = False
        self._waiting: dict[FunctionType, None] = {}
        self._find_functions()
        large = sum(map(_size, self._waiting)) > _SMALL_BYTECODE
        # A large corpus has had its lean runs, and would be loaded twice.
        self.opening = self.mode == "auto" and large and inputs < _OPENING_RUNS / 2
        if not self.opening:
            self._instrument()

    def __reduce__(self) -> tuple[Any, ...]:
        """A relaunched child has functions of its own."""
        return Tracer, self._made_from

    def _find_functions(self) -> None:
        self._modules = len(sys.modules)
        if self.mode in ("auto", "full"):
            self._waiting |= dict.fromkeys(f for f in functions_in(self._harness) if f not in self._versions)

    def _instrument(self, budget: float = math.inf) -> None:
        while self._waiting and budget > 0:
            function = next(iter(self._waiting))
            del self._waiting[function]
            plain = function.__code__
            if id(plain) in self._instrumented:
                continue
            key = plain.co_filename, plain
            if key not in self._copies:
                budget -= _size(function)
                self._copies[key] = _instrumented_copy(plain)
                self._instrumented.update(map(id, code_tree(self._copies[key])))
            self._versions[function] = plain, self._copies[key]
        reveal_last_counter()

    def prepare_restart(self) -> None:
        """In the supervisor. A target that crashes often would never see the end of an opening."""
        self.opening = False
        self._made_from = *self._made_from[:3], _OPENING_RUNS
        self._instrument()

    def start(self) -> None:
        """In the child."""
        self._ignored_run = 0 if self._merging else self._totals[ITERATIONS] + 1
        self._swap(full=self.mode in ("auto", "full") and not self.opening)
        if _MONITORING and self.mode != "none":
            _MONITORING.use_tool_id(_TOOL, "fuzzloom")
            _MONITORING.register_callback(_TOOL, _MONITORING.events.LINE, self._on_line)
            _MONITORING.set_events(_TOOL, _MONITORING.events.LINE)
        self._round_began = time.process_time_ns()

    def _swap(self, full: bool) -> None:
        self._full = full
        for function, versions in self._versions.items():
            function.__code__ = versions[full]

    def _on_line(self, code: CodeType, line: int) -> object:
        try:
            return self._take_in(code, line)
        except RecursionError:  # the target is near the end of the stack, and must not feel this
            return None

    def _take_in(self, code: CodeType, line: int) -> object:
        file, totals = code.co_filename, self._totals
        in_target = self._harness.targets.label(file)
        if (in_target or file in self._harness.files) and (file, line) not in self._lines:
            if totals[RUNNING] <= 0:  # a mutator got here
                return None
            if in_target:
                self._target_lines.add((file, line))
                totals[LINES] = max(totals[LINES], len(self._target_lines))
            if totals[ITERATIONS] == self._ignored_run:  # the empty input that libFuzzer starts with
                return None
            self._lines.add((file, line))
            # Under full tracing a new line comes with a new edge, and a mark would stop libFuzzer from
            # shrinking the input. A merge shrinks nothing, and must keep every line.
            if (self._merging or not self._full) and self._marked_run != totals[ITERATIONS]:
                self._marked_run = totals[ITERATIONS]
                self.novelty.mark()
        return _MONITORING.DISABLE

    def follow_imports(self) -> None:
        """Instrument what the target has imported lazily."""
        if len(sys.modules) != self._modules:
            names = list(sys.modules)[self._modules :]
            self._modules = len(sys.modules)
            if any(name.startswith(tuple(self._harness.targets.names)) for name in names):
                self._find_functions()
                if not self.opening:
                    self._instrument()
                    self._swap(self._full)
                    gc.collect()

    def leave_opening(self) -> bool:
        """Call after each run of the opening. True at its end, when tracing has become full."""
        if self._totals[ITERATIONS] >= _OPENING_RUNS:
            self._instrument(_BYTECODE_AT_ONCE)
            if not self._waiting:
                self.opening = False
                self._swap(full=True)
        return not self.opening

    def end_round(self, runs: int, mutating: bool) -> None:
        began, self._round_began = self._round_began, time.process_time_ns()
        if self.mode != "none" and not self._full:
            self._totals[LEAN_RUNS] += runs
        cheap = self._full and self._round_began - began < runs * _CHEAP_NANOSECONDS
        if self.mode == "auto" and mutating and not (cheap or self.opening):
            self._round += 1
            if self._full != (full := self._round % (_LEAN_ROUNDS + 1) == 0):
                self._swap(full)


def _size(function: FunctionType) -> int:
    return len(function.__code__.co_code)


def _instrumented_copy(code: CodeType) -> CodeType:
    with contextlib.suppress(Exception), contextlib.redirect_stderr(io.StringIO()):
        copy: CodeType = atheris.patch_code(code, True, True)
        return copy
    return code  # Atheris cannot rewrite it; its lines are still seen
