"""What an exported test calls if its values cannot stand without the harness."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from fuzzloom.findings.display import occurrence_lines
from fuzzloom.findings.execution.executor import run_last
from fuzzloom.findings.execution.harness_executor import HarnessExecutor
from fuzzloom.findings.execution.interpreter_task import InterpreterTask
from fuzzloom.findings.occurrence import Occurrence
from fuzzloom.harness.failure import FATAL_KINDS
from fuzzloom.harness.harness import Harness
from fuzzloom.isolation.interpreter import Interpreter
from fuzzloom.isolation.limits import Limits
from fuzzloom.terminal import one_line


def assert_passes(
    harness: Path,
    data: bytes,
    *,
    after: Sequence[bytes] = (),
    repeats: int = 1,
    part: str = "",
    seconds: float = Limits.seconds,
    growth_mb: float = Limits.growth_mb,
    hash_seed: int = 0,
    python_flags: Sequence[str] = (),
) -> None:
    """Run an input through a harness in a new process, after others. Only a failure of `part` counts."""
    __tracebackhide__ = True
    interpreter = Interpreter(hash_seed, tuple(python_flags), tuple(sys.path))
    task = InterpreterTask(
        Path(harness), interpreter, _run, [*after, data], Limits(seconds, growth_mb), repeats
    )
    seen = [each for each in task if each.kind in FATAL_KINDS or each.claim.startswith(part and f"{part}: ")]
    if seen:
        texts = ("\n".join([one_line(each.message, 1000), *occurrence_lines(each)]) for each in seen)
        raise AssertionError("\n\n".join(texts))


def _run(harness: Harness, inputs: Sequence[bytes], limits: Limits, repeats: int) -> Iterator[Occurrence]:
    yield from run_last(HarnessExecutor(harness), inputs, limits, repeats).occurrences
