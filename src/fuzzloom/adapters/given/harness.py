"""The harness of a test file: a pattern for each test that can run, and the reason for each that cannot."""

import hashlib
import re
import traceback
import warnings
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from types import FrameType

import pytest

from fuzzloom.adapters.adapted import Adapted
from fuzzloom.adapters.given import database
from fuzzloom.adapters.given.collection import collect
from fuzzloom.adapters.given.examples import as_drawn
from fuzzloom.adapters.given.properties import CannotRun, not_fuzzed, property_of, title_of, uses_hypothesis
from fuzzloom.adapters.given.runner import Runner
from fuzzloom.adapters.given.shortcuts import take_shortcuts
from fuzzloom.adapters.given.stage import Stage
from fuzzloom.adapters.given.traced import code_under_test, root_of
from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.failure import Failure, PatternName
from fuzzloom.harness.harness import MAX_PATTERNS
from fuzzloom.harness.layout import make_importable
from fuzzloom.harness.loader import loading
from fuzzloom.harness.pattern import MAX_NAME_LENGTH, Pattern
from fuzzloom.harness.target.source import expression_at
from fuzzloom.values.typed.strategies.data import is_faithful

_MOST_NAMED = 3  # in an error


class _TestPattern(Pattern):
    __slots__ = ()

    @property
    def is_typed(self) -> bool:
        return True


class TestFile(Adapted):
    def __init__(self, path: Path, items: list[pytest.Function]) -> None:
        packages, helpers = code_under_test(items[0])
        super().__init__(path, items[0].module.__name__, packages)
        self.files |= helpers
        self.runners: dict[PatternName, Runner] = {}
        self.examples: list[bytes] = []
        self.cautions: list[str] = []
        stage = Stage(items[0])
        for name, item in zip(_pattern_names(items), items, strict=True):
            try:
                if len(self.patterns) == MAX_PATTERNS:
                    raise CannotRun(f"comes after the first {MAX_PATTERNS} tests: split the file")
                self.runners[name] = runner = Runner(property_of(item), stage)
            except CannotRun as reason:
                self.cautions.append(not_fuzzed(item, reason))
                continue
            stage.add(runner.test)
            self.patterns[name] = _TestPattern(name, runner, 1, False)
            payloads = [*runner.examples, *as_drawn(runner.test, runner.examples)]
            self.examples += [self.tag(name) + payload for payload in payloads]

    def confirmed(self, pattern: PatternName, evidence: Mapping[str, bytes]) -> None:
        database.save(self.runners[pattern].test, evidence.get(database.EVIDENCE + self.suffix, b""))

    def blame(self, error: BaseException) -> list[Failure]:
        failures, trace = super().blame(error), error.__traceback__
        while trace and not self._is_the_tests(trace.tb_frame):
            trace = trace.tb_next
        if trace is None:
            return failures
        error.__traceback__ = trace  # the evidence starts at the test, as pytest's does
        files = {frame.f_code.co_filename for frame, _ in traceback.walk_tb(trace)}
        if not any(map(self.targets.label, files - self.files)):
            # Tests share helpers that assert, so it takes the test's own line to tell their bugs apart.
            code = trace.tb_frame.f_code
            function = f"{self.targets.name(code.co_filename)}:{code.co_qualname}"
            place = f"{function} {expression_at(code.co_filename, code, trace.tb_lasti)}"
            for failure in failures:
                if place not in failure.cause:
                    failure.cause += f" < {place}"
        return failures

    def _is_the_tests(self, frame: FrameType) -> bool:
        """Hypothesis's wrappers pose as the functions that they wrap."""
        return frame.f_code.co_filename in self.files and "__hypothesistracebackhide__" not in frame.f_globals


def _pattern_names(items: list[pytest.Function]) -> list[PatternName]:
    """Stored inputs carry these. One that is too long, or not unique, ends with a hash of the test's id."""
    titles = [title_of(item) for item in items]
    plain = [
        re.sub(r"::|\W", "_", title.removesuffix("::runTest").removesuffix("]"), flags=re.ASCII)
        for title in titles
    ]
    counts = Counter(plain)
    return [
        name
        if counts[name] == 1 and len(name) <= MAX_NAME_LENGTH
        else f"{name[: MAX_NAME_LENGTH - 9]}_{hashlib.sha256(ascii(title).encode()).hexdigest()[:8]}"
        for name, title in zip(plain, titles, strict=True)
    ]


def load(path: Path) -> TestFile:
    make_importable(root_of(path))
    # As under pytest, warning filters that are set at import end with it.
    with loading(path), warnings.catch_warnings(record=True):
        items = list(filter(uses_hypothesis, collect(path)))
        if not items:
            raise FuzzloomError(f"pytest finds no @given test in {path}: the name of one starts with `test`")
        harness = TestFile(path, items)
    if not harness.patterns:
        named, others = harness.cautions[:_MOST_NAMED], len(harness.cautions[_MOST_NAMED:])
        reasons = "; ".join([*named, f"and {others} more"] if others else named)
        raise FuzzloomError(f"no test of {path} can be fuzzed. {reasons}")
    if is_faithful():
        take_shortcuts()
    else:
        harness.cautions.append("this release of Hypothesis draws in a way of its own, so runs are slower")
    return harness
