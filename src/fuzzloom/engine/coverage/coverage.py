"""The tracing of one harness: what is traced, how, and what libFuzzer is shown of it."""

import gc
import io
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, suppress
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import atheris

from fuzzloom.engine.coverage.libfuzzer import Registration, connect_mutator
from fuzzloom.engine.coverage.sampling import Sampler
from fuzzloom.engine.options import Options
from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.harness import Harness
from fuzzloom.isolation.sanitizer import COVERAGE, built_with
from fuzzloom.reports.counting.state import LINES, BaseFuzzerState
from fuzzloom.tracing.tracer import Tracer

# A probe's own calls must not be what runs out of stack.
_FRAMES_OF_A_PROBE = 16
# In CPU seconds. Compiling again takes some tenths of one, which a short run would not earn back.
_FIRST_RETIREMENT, _RETIREMENT_SPACING = 1.0, 3


class Coverage:
    """Made before the fork, so that restarts share its rewritten code. Only the child installs that."""

    def __init__(self, harness: Harness, options: Options, state: BaseFuzzerState) -> None:
        self._harness, self._totals = harness, state.totals
        self._made_from = harness, options, state
        self.mode = options.trace if options.job in ("fuzz", "merge") else "none"
        if self.mode != "none" and not any(name in sys.modules for name in harness.targets.names):
            raise FuzzloomError(
                "nothing is instrumented, so the fuzzer would be blind."
                ' Import the code under test inside `with instrument("its_package"):`'
            )
        self._fuzzes, self._next_retirement = options.job == "fuzz", _FIRST_RETIREMENT
        self._rounds = 0
        self._unpatched: set[str] = set()
        self.has_other_counters = False  # of Atheris or of a C compiler, which only libFuzzer reads
        self._modules = len(sys.modules)
        self.tracer = Tracer(self._traces, self._patched)
        self.sampler = Sampler(self.tracer, harness.targets)
        self._registration = Registration(self.tracer.counters)
        if self.mode != "none":
            gc.unfreeze()  # what the imports have frozen would be hidden from the tracer
            self.tracer.prepare()
            if options.job == "merge":  # it compares the counters of several processes
                self.tracer.reserve(map(str, harness.targets.files))
        self.untraced = self._find_untraced()  # the target's code that gives no feedback

    def __reduce__(self) -> tuple[Any, ...]:
        """A relaunched child has functions of its own."""
        return Coverage, self._made_from

    def _traces(self, file: str) -> bool:
        return self.mode != "none" and (
            file in self._harness.files or bool(self._harness.targets.label(file))
        )

    def _patched(self, code: CodeType) -> CodeType:
        """Without source, Atheris rewrites the bytecode. That is slower, and logs no operands."""
        with suppress(Exception), redirect_stderr(io.StringIO()):
            copy: CodeType = atheris.patch_code(code, True, True)
            # Atheris numbers its counters from 1 but registers them from 0, which would hide the last.
            atheris._reserve_counter()
            self.has_other_counters = True
            return copy
        self._unpatched.add(f"{self._harness.targets.name(code.co_filename)}:{code.co_qualname}")
        return code

    def _find_untraced(self) -> list[str]:
        untraced = [name for name in self._harness.targets.names if name in sys.builtin_module_names]
        for name, module in list(sys.modules.items()):
            file = vars(module).get("__file__") if type(module) is ModuleType else None
            if isinstance(file, str) and self._traces(file) and file.endswith(tuple(EXTENSION_SUFFIXES)):
                if COVERAGE in built_with(Path(file)):
                    self.has_other_counters = True
                else:
                    untraced.append(name)
        return sorted([*untraced, *self._unpatched])

    def start(self) -> None:
        """In the child."""
        self.tracer.install(prepared=True)
        if atheris.native.libfuzzer_is_loaded():
            connect_mutator()

    def show_counters(self) -> None:
        """From within the first run."""
        self._registration.extend_to(self.tracer.size)

    def mark(self) -> None:
        """Give the running input a feature that no input has had, so that libFuzzer keeps it."""
        cell = self.tracer.allocate(1)
        self.show_counters()
        self.tracer.counters[cell % len(self.tracer.counters)] = 1

    def follow_imports(self) -> None:
        """After a run: trace what it has imported."""
        if len(sys.modules) != self._modules:
            self._modules = len(sys.modules)
            with _without_alarm():
                if self.trace_new_functions():
                    self.mark()  # what it ran of the new code went unseen

    def retire_counters(self) -> None:
        """After each round of runs. A merge needs every counter of every input."""
        self._rounds += 1
        # Only at a power of two, so that a seeded session seldom depends on the clock.
        if (
            self._fuzzes
            and self._rounds.bit_count() == 1
            and (now := time.process_time()) >= self._next_retirement
        ):
            self._next_retirement = now * _RETIREMENT_SPACING
            with _without_alarm():
                self.tracer.retire()

    def trace_new_functions(self) -> bool:
        new = bool(self.tracer.install())
        self.show_counters()
        return new

    def note_hits(self) -> list[int]:
        """After a run that may have reached new code. Returns the edges that are new."""
        if new := self.tracer.note_hits():
            label, lines = self._harness.targets.label, self.tracer.lines
            self._totals[LINES] = max(self._totals[LINES], sum(len(lines[f]) for f in lines if label(f)))
            self.sampler.note_edges(new)
        return new

    @contextmanager
    def probing(self) -> Iterator[None]:
        self.tracer.operands.clear()
        self.tracer.probe(True)
        sys.setrecursionlimit(limit := sys.getrecursionlimit() + _FRAMES_OF_A_PROBE)
        try:
            yield
        finally:
            self.tracer.probe(False)
            if sys.getrecursionlimit() == limit:
                sys.setrecursionlimit(limit - _FRAMES_OF_A_PROBE)


@contextmanager
def _without_alarm() -> Iterator[None]:
    """libFuzzer would count the time against the running input."""
    _, interval = signal.setitimer(signal.ITIMER_REAL, 0)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, interval, interval)
