"""A fuzzer's patterns, and which of them an input goes through."""

import inspect
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TypeVar

from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.case import Case
from fuzzloom.harness.failure import Failure, PatternName
from fuzzloom.harness.layout import Layout, started_in
from fuzzloom.harness.pattern import CustomCrossover, CustomMutator, MutatorFunction, Pattern
from fuzzloom.harness.tags import split_tag, tag_for
from fuzzloom.harness.target.blame import failures_from
from fuzzloom.harness.target.packages import targets_being_named
from fuzzloom.harness.verdict import Verdict
from fuzzloom.isolation.sharing import Relaunch, fork_loses_threads

P = TypeVar("P", bound=Callable[..., object])
M = TypeVar("M", bound=MutatorFunction)

FUZZER_NAME = re.compile(r"\w[\w.-]{0,99}", re.ASCII)
HOOKS = ("str", "RegEx")
MAX_PATTERNS = 1000


class Harness:
    """All that is needed to run an input, with no fuzzing engine."""

    # An adapter may set these.
    tagged = True  # else it has one pattern, which gets the whole of each input
    flags: Sequence[str] = ()  # for libFuzzer, unless the command line has others
    custom_mutator: CustomMutator | None = None
    custom_crossover: CustomCrossover | None = None
    examples: Sequence[bytes] = ()  # inputs that the file itself holds, which run as seeds do
    cautions: Sequence[str] = ()  # what of the file is not fuzzed, and why

    def __init__(
        self,
        name: str,
        *,
        suffix: str = ".txt",
        hooks: Sequence[str] = (),
        warn_above: Mapping[str, float] | None = None,
        sandbox: bool = False,
        adaptive: bool = False,
        allow: Sequence[type[Exception]] = (),
        by_caller: bool = True,
    ) -> None:
        if not (isinstance(name, str) and FUZZER_NAME.fullmatch(name)):
            raise FuzzloomError(f"the fuzzer name {name!r} names folders: use letters, digits, _, - and .")
        if not re.fullmatch(r"\.\w{1,10}", suffix):
            raise FuzzloomError(f'suffix={suffix!r} must be a file ending, such as ".ftl"')
        if isinstance(hooks, str) or not set(hooks) <= set(HOOKS):
            raise FuzzloomError(f"hooks={hooks!r} must be a list with any of {list(HOOKS)}")
        self.name = name
        self.suffix = suffix
        self.warn_above = dict(warn_above or {})
        self.sandbox, self.adaptive = sandbox, adaptive
        self.allowed, self.by_caller = _exception_classes(allow), by_caller
        self.patterns: dict[PatternName, Pattern] = {}
        self.mutators: list[tuple[MutatorFunction, tuple[PatternName, ...]]] = []
        self.targets = targets_being_named()
        self.filename, self.module = _being_imported()
        self.files = {self.filename}  # with those that define its patterns
        self.command: list[str] = []  # makes this harness again, in a new interpreter

    @property
    def path(self) -> Path:
        base = getattr(sys, "_MEIPASS", started_in())  # PyInstaller unpacks there
        return Path(base, self.filename).resolve()

    @property
    def layout(self) -> Layout:
        return Layout(self.name, self.path)

    @property
    def seeds(self) -> Path:
        """The folder of this fuzzer's seeds, dictionary and grammars."""
        return self.layout.seeds

    def pattern(self, weight: float = 1, *, raw: bool = False, name: str | None = None) -> Callable[[P], P]:
        """Register a function as a pattern. `raw` ones also receive the inputs that carry no tag."""
        return self._registrar(weight, raw, name, is_machine=False)

    def machine(
        self, weight: float = 1, *, name: str | None = None, allow: Sequence[type[Exception]] = ()
    ) -> Callable[[P], P]:
        """Register a class as one pattern: a new instance, then a drawn sequence of its public methods."""
        return self._registrar(weight, False, name, is_machine=True, allow=allow)

    def _registrar(
        self,
        weight: float,
        raw: bool,
        name: str | None,
        is_machine: bool,
        allow: Sequence[type[Exception]] = (),
    ) -> Callable[[P], P]:
        if callable(weight):
            decorator = "machine" if is_machine else "pattern"
            raise FuzzloomError(f"write @fuzzer.{decorator}(weight=1), with the parentheses")

        def register(body: P) -> P:
            caller = sys._getframe(1)
            scope = {} if caller.f_locals is caller.f_globals else dict(caller.f_locals)
            title = name or getattr(body, "__name__", "")
            pattern = self.kind_of_pattern(title, body, weight, raw, is_machine=is_machine, scope=scope)
            pattern.allowed = self.allowed + _exception_classes(allow)
            if pattern.name in self.patterns:
                raise FuzzloomError(f"duplicate pattern {pattern.name} in fuzzer {self.name}: rename one")
            if len(self.patterns) == MAX_PATTERNS:
                raise FuzzloomError(f"fuzzer {self.name} has more than {MAX_PATTERNS} patterns: split it")
            if not self.patterns:  # the fuzzer itself may come from a helper module
                self.filename, self.module = _being_imported()
            self.patterns[pattern.name] = pattern
            self.files |= {self.filename, *_files_of(body)}
            return body

        return register

    @property
    def kind_of_pattern(self) -> type[Pattern]:
        if not self.sandbox:
            return Pattern
        from fuzzloom.harness.sandboxed import SandboxedPattern  # only a harness that asks pays for it

        return SandboxedPattern

    def prepare(self) -> None:
        """Refuse a pattern whose types are still undefined, now that the whole harness has been read."""
        for pattern in self.patterns.values():
            pattern.prepare()
        # Hypothesis takes seconds to make its tables of Unicode. In a run that would be a hang, and so lost.
        if strategies := sys.modules.get("hypothesis.strategies"):
            strategies.characters(codec="utf-8").validate()

    def mutator(self, *patterns: PatternName) -> Callable[[M], M]:
        """Register `function(payload, rng) -> bytes` as a mutator for these patterns, or for all."""
        if not all(isinstance(name, str) for name in patterns):
            raise FuzzloomError('write @fuzzer.mutator() or @fuzzer.mutator("pattern_name", ...)')

        def register(function: M) -> M:
            self.mutators.append((function, patterns))
            return function

        return register

    def tag(self, pattern: PatternName) -> bytes:
        return tag_for(pattern) if self.tagged else b""

    def route(self, data: bytes) -> tuple[list[Pattern], bytes]:
        """The patterns that an input goes through, and the payload that they get."""
        name, payload = split_tag(data) if self.tagged else (None, data)
        if name in self.patterns:
            return [self.patterns[name]], payload
        everything = list(self.patterns.values())
        raw = [pattern for pattern in everything if pattern.raw]
        return (raw if raw and name is None else everything), payload

    def run(self, data: bytes, verdict: Verdict | None = None) -> Verdict:
        """Run one input in this process, past every failure."""
        verdict = verdict or Verdict(self.blame)
        patterns, payload = self.route(data)
        refusals = 0
        for pattern in patterns:
            case = Case(payload, pattern.name, verdict)
            pattern.run(case)
            verdict.checks += case.checks
            refusals += bool(case.refused)
        verdict.refused = refusals == len(patterns)
        return verdict

    def blame(self, error: BaseException) -> list[Failure]:
        return failures_from(error, self.targets, self.files, self.by_caller)

    def confirmed(self, pattern: PatternName, evidence: Mapping[str, bytes]) -> None:
        """For an adapter: a fresh process has shown a finding, with these files of evidence."""

    @property
    def relaunch(self) -> Relaunch | None:
        """A fork has no other thread, so a target that starts one at import is imported in each child."""
        return (
            Relaunch(self.command, self, str(started_in())) if self.command and fork_loses_threads() else None
        )


def _exception_classes(allow: Sequence[type[Exception]]) -> tuple[type[Exception], ...]:
    if isinstance(allow, Sequence) and all(isinstance(e, type) and issubclass(e, Exception) for e in allow):
        return tuple(allow)
    raise FuzzloomError(f"allow={allow!r} must be a list of exception classes, such as [ValueError]")


def _files_of(body: Callable[..., object]) -> set[str]:
    """Where a function is defined, or the steps of a machine."""
    steps = inspect.getmembers(body, inspect.isroutine) if isinstance(body, type) else [("", body)]
    codes = (getattr(inspect.unwrap(step), "__code__", None) for name, step in steps if name[:1] != "_")
    return {code.co_filename for code in codes if code}


def _being_imported() -> tuple[str, str]:
    """The harness is the module whose top level, directly or through a helper, adds the patterns."""
    frame = sys._getframe()
    while frame.f_back and frame.f_code.co_name != "<module>":
        frame = frame.f_back
    return frame.f_code.co_filename, frame.f_globals.get("__name__", "")
