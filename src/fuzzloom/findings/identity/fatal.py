"""What identifies a hang, a memory blow-up or a crash."""

import re
from collections import Counter
from itertools import takewhile

from fuzzloom.findings.identity import symbols
from fuzzloom.harness.evidence.literals import Verbatim
from fuzzloom.harness.failure import Failure, PatternName
from fuzzloom.harness.target.packages import Targets
from fuzzloom.harness.target.source import Site, functions_defined, site_of
from fuzzloom.isolation.limits import Exit
from fuzzloom.isolation.sampler import Frame, Stack

LEAK = "memory leak"
WAITING = ", while "
SANITIZER = "sanitizer"  # the evidence that holds its report
_RULE_OR_FOLDERS = re.compile(r"^=+\n|(?<![^\s(])/[^\n()]*/")


def fatal_failure(targets: Targets, death: Exit, pattern: PatternName) -> Failure:
    """A sanitizer's report names it by its kind and the target's top frames, if it has any."""
    failure = _in_python(targets, death, pattern)
    if death.report:
        from fuzzloom.findings.identity import sanitizers  # few runs need it

        reports = [
            r for r in sanitizers.read(symbols.symbolized(death.report, targets_only=True), b"") if r.kind
        ]
        for report in reports[-1:]:
            failure.headline = report.kind
            failure.cause = report.cause.removeprefix(report.kind).removeprefix(" in ") or failure.cause
            # Accepted findings are committed, and must not carry one machine's folders.
            text = _RULE_OR_FOLDERS.sub("", symbols.symbolized(death.report)).strip()
            failure.evidence = {SANITIZER: Verbatim(text), **failure.evidence}
    return failure


def _in_python(targets: Targets, death: Exit, pattern: PatternName) -> Failure:
    """Named after the innermost call that lasted; a hang after its loop, and what it waits for."""
    if death.gradual:
        return Failure("memory", LEAK, pattern=pattern)
    headline = {"timeout": "hang", "memory": "out of memory", "crash": death.cause}[death.kind]
    main, *others = [_own_frames(targets, stack) for stack in death.stacks] or [[]]
    # An event loop whose tasks all wait has no call of the target's on its own stack.
    if is_idle := death.kind == "timeout" and not main and any(others):
        main, *others = sorted(filter(None, others), key=lambda stack: _place(targets, stack))
    if not main:
        return Failure(death.kind, headline, pattern=pattern)
    # Which statement takes the last of the memory is chance.
    cause = _place(targets, main, exact=death.kind != "memory")
    if is_idle or (death.kind == "timeout" and _site(main[0]).waits):
        elsewhere = sorted({_place(targets, stack) for stack in others if stack})
        cause += WAITING + " and ".join(elsewhere) if elsewhere else ""
    stack = "\n".join(_function(targets, frame) for frame in main)
    failure = Failure(death.kind, headline, cause, pattern=pattern, evidence={"stack": Verbatim(stack)})
    failure.functions = functions_defined(main[0].file)
    return failure


def _own_frames(targets: Targets, stack: Stack) -> Stack:
    """Without the kit's, Python's own, and those that a fork has inherited."""
    inside = takewhile(lambda frame: not (targets.is_kit(frame.file) and frame.function == "_serve"), stack)
    return [frame for frame in inside if not (targets.is_kit(frame.file) or targets.is_standard(frame.file))]


def _function(targets: Targets, frame: Frame) -> str:
    return f"{targets.name(frame.file)}:{_site(frame).function}"


def _place(targets: Targets, stack: Stack, exact: bool = True) -> str:
    first = stack[0]
    calls = Counter((frame.file, frame.function) for frame in stack)
    # Where a recursion that takes too long stands at the time limit is chance.
    if calls[first.file, first.function] > 2 and not _site(first).text.startswith("`while "):
        return ", ".join(sorted({_function(targets, f) for f in stack if calls[f.file, f.function] > 2}))
    traced = next((frame for frame in stack if targets.label(frame.file)), first)
    frames = [first] if traced is first else [first, traced]
    return " < ".join(f"{_function(targets, f)} {_site(f).text if exact else ''}".strip() for f in frames)


def _site(frame: Frame) -> Site:
    return site_of(frame.file, frame.function, tuple(frame.lines))
