"""Choosing the form of an exported test. One that needs no fuzzloom is run before it is trusted."""

import linecache
import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from fuzzloom.adapters.loading import load_harness
from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.checking.replay import replay_on
from fuzzloom.findings.execution.executor import Reproducer, run_last
from fuzzloom.findings.execution.harness_executor import HarnessExecutor
from fuzzloom.findings.execution.interpreter_task import InterpreterTask
from fuzzloom.findings.export.standalone import Standalone, name_of_test, standalone_test
from fuzzloom.findings.folder import Finding
from fuzzloom.findings.identity.symptoms import expressions_in
from fuzzloom.findings.occurrence import Occurrence
from fuzzloom.harness.case import Case
from fuzzloom.harness.failure import FATAL_KINDS, SLOW_KINDS
from fuzzloom.harness.harness import Harness
from fuzzloom.isolation.interpreter import Interpreter
from fuzzloom.isolation.limits import Limits
from fuzzloom.terminal import one_line, printable

MARK = '"""A failure that fuzzing found.'
# Three lines, so that no comment below it can be taken for a declaration of the file's encoding.
_DOCSTRING = f'{MARK}\n\nThe test fails until the bug is fixed.\n"""\n\n'
# The part that tells what a test raises from what a thread or a task does, which would not fail it.
_RAISED = "raised"


@dataclass(frozen=True)
class _Draft:
    heading: str
    standalone: Standalone | None
    with_harness: str
    occurrence: Occurrence | None  # None if the finding is fixed
    limits: Limits
    sandbox: bool


def exported(finding: Finding, harness: Path, file: Path, limits: Limits) -> str:
    """The text of a pytest file that is to lie at `file`."""
    file = file.resolve()
    (draft,) = InterpreterTask(harness, finding.interpreter, _draft, finding, file.parent, limits, load=False)
    if draft.standalone:
        # Pytest will have other flags and another hash seed.
        elsewhere = Interpreter((finding.hash_seed + 1) % 2**32)
        (is_faithful,) = InterpreterTask(file, elsewhere, _check, draft, load=False)
        if is_faithful:
            return draft.heading + draft.standalone.source
    return draft.heading + draft.with_harness


def _draft(path: Path, finding: Finding, at: Path, most: Limits) -> Iterator[_Draft]:
    before = set(sys.path)
    executor = HarnessExecutor(harness := load_harness(path))
    folders = [Path(folder) for folder in dict.fromkeys(sys.path) if folder not in before]
    replay = replay_on(executor, finding, most)
    if replay.outcome not in ("fails", "passes"):
        raise FuzzloomError(f"it cannot be exported: {one_line(replay.summary, 1000)}")
    seen, reproducer = replay.occurrence, Reproducer.of(executor, finding, most)
    data, history = (seen.input, seen.history) if seen else (finding.input, finding.history)
    pattern = harness.patterns[seen.pattern if seen else finding.meta["pattern"]]
    data = harness.tag(pattern.name) + harness.route(data)[1]
    results, transcript = executor.transcribe([*history, data], reproducer.limits)
    # A plain test stops at the first failure, and has no earlier input to compare with.
    first = next((each.signature for each in results[-1].occurrences), None)
    is_plain = not history and finding.kind != "entropy" and first == (seen and seen.signature)
    standalone = (
        standalone_test(finding, pattern, transcript, reproducer.limits, folders, at) if is_plain else None
    )
    versions = executor.origin(most)["versions"]
    notes = [
        seen.message if seen else finding.meta["message"],
        "Found with "
        + ", ".join(f"{name} {release}" for name, release in versions.items() if _is_target(name)),
    ]
    heading = _DOCSTRING + "".join(f"# {one_line(note, 500)}\n" for note in notes) + "\n"
    claim = seen.claim if seen else finding.meta.get("identity", {}).get("claim", "")
    settings: dict[str, object] = {
        "after": list(history),
        "repeats": reproducer.repeats if reproducer.repeats > 1 else 0,
        "part": _part_of(claim, finding),
        "seconds": reproducer.limits.seconds if finding.kind in SLOW_KINDS else 0,
        "growth_mb": reproducer.limits.growth_mb if finding.kind in SLOW_KINDS else 0,
        "hash_seed": finding.hash_seed,
        "python_flags": list(finding.interpreter.flags),
    }
    lines = [
        "from pathlib import Path\n\nfrom fuzz_common import assert_passes\n\n",
        f"def {name_of_test(pattern)}():",
        *(f"    # {printable(line.rstrip())}" for line in transcript.lines()),
        "    assert_passes(",
        f"        Path(__file__).parent / {os.path.relpath(harness.path, at)!r},",
        f"        {data!r},",
        *(f"        {name}={value!r}," for name, value in settings.items() if value),
        "    )\n",
    ]
    yield _Draft(heading, standalone, "\n".join(lines), seen, reproducer.limits, harness.sandbox)


def _is_target(package: str) -> bool:
    return package not in ("fuzzloom", "atheris")


def _part_of(claim: str, finding: Finding) -> str:
    """An invariant may hold a colon of its own, but then the claim still starts with these words."""
    return "" if finding.kind in FATAL_KINDS else claim.partition(": ")[0] * (": " in claim)


def _check(file: Path, draft: _Draft) -> Iterator[bool]:
    """Whether the standalone test ends as the finding does."""
    assert draft.standalone
    source, entry = draft.standalone.source, draft.standalone.entry
    module = sys.modules["exported"] = ModuleType("exported")
    module.__file__ = name = str(file)
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    harness = Harness("exported", sandbox=draft.sandbox)

    def test(case: Case) -> None:
        with case.part(_RAISED):
            getattr(module, entry)()

    try:
        exec(compile(source, name, "exec"), vars(module))
        harness.pattern()(test)
        seen = run_last(HarnessExecutor(harness), [b""], draft.limits, quick=True).occurrences
    except (Exception, SystemExit):
        yield False
    else:
        yield (
            _is_alike(seen[0], draft.occurrence)
            if seen and draft.occurrence
            else not (seen or draft.occurrence)
        )


def _is_alike(test: Occurrence, finding: Occurrence) -> bool:
    if finding.kind in SLOW_KINDS:
        return test.kind in SLOW_KINDS
    claim = test.claim.removeprefix(f"{_RAISED}: ")
    if claim == test.claim and test.kind != "crash":
        return False
    if finding.kind == "invariant":
        invariant = test.message.removeprefix(f"{_RAISED}: AssertionError ({test.cause}): ")
        return invariant != test.message and finding.claim.endswith(invariant)
    same_place = expressions_in(test.cause)[:1] == expressions_in(finding.cause)[:1]
    return finding.claim.endswith(claim) and (same_place or claim == "AssertionError")
