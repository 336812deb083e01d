"""A test that holds the pattern's own source and calls it with the values written out."""

import ast
import os
import re
import sys
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from fuzzloom.findings.export.excerpt import Excerpt, Source, names_bound, names_read
from fuzzloom.findings.export.stand_in import EVERY_METHOD, stand_in
from fuzzloom.findings.folder import Finding
from fuzzloom.harness.calls.machine import is_async
from fuzzloom.harness.evidence.literals import Literal, Writer
from fuzzloom.harness.failure import FATAL_KINDS, LEFT_PENDING
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.pattern import Pattern
from fuzzloom.harness.recording.recorder import names_around
from fuzzloom.harness.recording.transcript import Building, Call, Drawn, Refusal, Transcript
from fuzzloom.harness.target.source import source_lines
from fuzzloom.isolation.limits import Limits

_WIDTH = 100
_CONSTANT = re.compile(r"""b?['"].*|-?[\d.]+|None|True|False""")
_RESTS = ("data", "rest", "text")
_IN_A_CHILD = '''\
def {test}():
    """In a child process, since the failure would end or stall this one."""
    context = multiprocessing.get_context("fork")
    finished = context.Event()

    def work():
{limit}        {entry}()
        finished.set()

    child = context.Process(target=work)
    child.start()
    child.join({seconds})
    exit_code = child.exitcode
    child.kill()
    child.join()
    assert exit_code is not None, "hang: no answer after {seconds} s"
    assert finished.is_set(), f"{ending}: the process ended with code {{exit_code}}"
'''
_MEMORY_LIMIT = """\
        with open("/proc/self/statm") as pages:
            most = int(pages.read().split()[0]) * resource.getpagesize() + {megabytes} * 2**20
        resource.setrlimit(resource.RLIMIT_AS, (most, most))
"""


@dataclass(frozen=True)
class Standalone:
    source: str  # without a heading
    entry: str  # the function that makes the calls


def standalone_test(
    finding: Finding,
    pattern: Pattern,
    transcript: Transcript,
    limits: Limits,
    folders: Sequence[Path],
    at: Path,
) -> Standalone | None:
    """None if a value or the pattern cannot be written out.

    `folders` are those that loading the harness has added to `sys.path`. `at` is the folder of the test.
    """
    names, owner = names_around(pattern), getattr(pattern.body, "__name__", "")
    text = "".join(source_lines(str(names.get("__file__"))))
    written = getattr(pattern.body, "written", pattern.body)  # an adapter's body stands for a test
    if names.get(owner) is not written or not text or not transcript.is_whole:
        return None
    fuzzers = [name for name, value in names.items() if isinstance(value, Harness)]
    source = Source(text, fuzzers, is_test_file=written is not pattern.body)
    calls = _Calls(
        pattern, transcript, source.drop_unused_case(owner), LEFT_PENDING in finding.meta["message"]
    )
    body = "\n".join(calls.lines())
    if not all(literal.is_exact for literal in calls.literals):
        return None
    excerpt = source.excerpt(names_read(ast.parse(body)))
    taken = set[str]().union(*map(names_bound, excerpt.imports + excerpt.statements))
    test = _free(name_of_test(pattern), taken)
    entry = _free("reproduce", taken) if finding.kind in FATAL_KINDS else test
    imports = {statement for literal in calls.literals for statement in literal.imports} | calls.imports
    blocks = [ast.unparse(statement) for statement in excerpt.statements]
    # Pytest would take a pattern of such a name for a test, and its parameters for fixtures.
    blocks += [f"{name}.__test__ = False" for name in _looking_like_tests(excerpt)]
    if calls.has_case or excerpt.wants_case:
        used = _methods_used(excerpt) | ({"allow"} if pattern.allowed else set())
        blocks.insert(0, stand_in(used).rstrip())
    blocks.append(f"def {entry}():\n{textwrap.indent(body, '    ')}")
    if entry != test:
        blocks.append(_in_a_child(finding, test, entry, limits))
        imports |= {"import multiprocessing", *["import resource"] * (finding.kind == "memory")}
    everything = ast.parse("\n".join([*map(ast.unparse, excerpt.imports + excerpt.statements), *imports]))
    head = _head([*map(ast.unparse, excerpt.imports), *sorted(imports)], _needed(folders, everything), at)
    return Standalone("\n\n\n".join(filter(None, [head, *blocks])) + "\n", entry)


def name_of_test(pattern: Pattern) -> str:
    return f"{pattern.name}_example" if pattern.name.startswith("test_") else f"test_{pattern.name}"


class _Calls:
    """The body of the test."""

    def __init__(self, pattern: Pattern, transcript: Transcript, caseless: set[str], tidy: bool) -> None:
        self._pattern, self._events, self._caseless, self._tidy = pattern, transcript.events, caseless, tidy
        self.literals: list[Literal] = []
        self.imports: set[str] = set()
        self.has_case = False

    def lines(self) -> list[str]:
        if self._events and isinstance(last := self._events[-1], Building):
            return [self._text(last.call)]
        body = self._pattern.body
        lines = list(self._steps() if self._pattern.is_machine else self._call())
        if allowed := self._pattern.allowed:  # a fix may well raise one of these
            write, self.has_case = Writer(names_around(self._pattern)).write, True
            heading = _wrapped("with case.allow(", [self._text(write(kind)) for kind in allowed], "):")
            lines = [*heading, *_indented(lines)]
        if self.has_case:
            lines = [*self._case(), *_indented(lines)]
        if is_async(body) or any(map(is_async, filter(callable, _members(body)))):
            self.imports.add("import asyncio")
            if self._tidy:
                lines += [
                    "await asyncio.sleep(0.01)",
                    f"assert asyncio.all_tasks() == {{asyncio.current_task()}}, {LEFT_PENDING!r}",
                ]
            lines = ["async def main():", *_indented(lines), "", "asyncio.run(main())"]
        return lines

    def _text(self, literal: Literal) -> str:
        self.literals.append(literal)
        return literal.text

    def _spelled(self, callee: str, function: object, call: Call) -> Iterator[str]:
        with_case = (call.method or call.owner) not in self._caseless
        self.has_case |= with_case and not all(each.value for each in call.arguments)
        self.literals += [each.value for each in call.arguments if each.value]
        yield from _wrapped(f"{'await ' * is_async(function)}{callee}(", call.spelled(with_case), ")")

    def _call(self) -> Iterator[str]:
        body = self._pattern.body
        call = next((event for event in self._events if isinstance(event, Call)), None)
        if call:
            yield from self._spelled(call.owner, body, call)
        else:
            self.has_case = body.__name__ not in self._caseless
            yield f"{'await ' * is_async(body)}{body.__name__}({'case' * self.has_case})"

    def _steps(self) -> Iterator[str]:
        kind, steps = self._pattern.body, list[list[str]]()
        for event in self._events:
            if isinstance(event, Call) and event.method == "__init__":
                yield from self._spelled(f"machine = {event.owner}", None, event)
            elif isinstance(event, Call):
                steps.append(
                    list(self._spelled(f"machine.{event.method}", getattr(kind, event.method), event))
                )
            elif isinstance(event, Refusal) and event.was_called:
                self.has_case = True
                steps[-1] = ["with case:  # this is refused", *_indented(steps[-1])]
        lines = [line for step in steps for line in step]
        entering = "async with" if hasattr(kind, "__aenter__") else "with" * hasattr(kind, "__enter__")
        yield from [f"{entering} machine:", *_indented(lines or ["pass"])] if entering else lines

    def _case(self) -> Iterator[str]:
        values, rests = [], {}
        for drawn in (event for event in self._events if isinstance(event, Drawn)):
            if drawn.method in _RESTS:
                rests[drawn.method] = f"{drawn.method}={self._text(drawn.value)}"
            elif drawn.position is not None and not _CONSTANT.fullmatch(drawn.value.text):
                values.append(f"lambda options: options[{drawn.position}]")  # the very object, not its like
            else:
                values.append(self._text(drawn.value))
        yield from _wrapped("with Case(", [*values, *rests.values()], ") as case:")


def _members(body: object) -> list[object]:
    return [member for base in getattr(body, "__mro__", ()) for member in vars(base).values()]


def _indented(lines: list[str]) -> list[str]:
    return [line and f"    {line}" for line in lines]


def _wrapped(start: str, arguments: list[str], end: str) -> list[str]:
    line = start + ", ".join(arguments) + end
    return [line] if len(line) <= _WIDTH else [start, *(f"    {each}," for each in arguments), end]


def _free(name: str, taken: set[str]) -> str:
    return _free(name + "_", taken) if name in taken else name


def _looking_like_tests(excerpt: Excerpt) -> list[str]:
    names = (getattr(statement, "name", None) for statement in excerpt.statements)
    return [name for name in names if isinstance(name, str) and name.startswith(("test", "Test"))]


def _methods_used(excerpt: Excerpt) -> frozenset[str]:
    """All of them, if the case is handed on to code that may lie elsewhere."""
    nodes = list(excerpt.nodes)
    defined = {getattr(statement, "name", "") for statement in excerpt.statements}
    for call in (node for node in nodes if isinstance(node, ast.Call)):
        given = [*call.args, *(keyword.value for keyword in call.keywords)]
        is_handed_on = any(isinstance(each, ast.Name) and each.id == "case" for each in given)
        if is_handed_on and ast.unparse(call.func) not in defined:
            return EVERY_METHOD
    return EVERY_METHOD.intersection(node.attr for node in nodes if isinstance(node, ast.Attribute))


def _in_a_child(finding: Finding, test: str, entry: str, limits: Limits) -> str:
    is_memory = finding.kind == "memory"
    limit = _MEMORY_LIMIT.format(megabytes=round(limits.growth_mb)) if is_memory else ""
    ending = "out of memory" if is_memory else "crash"
    seconds = f"{limits.seconds or Limits.seconds:g}"
    return _IN_A_CHILD.format(test=test, entry=entry, limit=limit, seconds=seconds, ending=ending).rstrip()


def _needed(folders: Sequence[Path], tree: ast.Module) -> list[Path]:
    """Those from which the test imports something."""
    names = {alias.name for node in ast.walk(tree) if isinstance(node, ast.Import) for alias in node.names}
    names |= {node.module or "" for node in ast.walk(tree) if isinstance(node, ast.ImportFrom)}
    homes = {
        Path(place).parent
        for module in (sys.modules.get(name.partition(".")[0]) for name in names)
        for place in getattr(module, "__path__", None) or [getattr(module, "__file__", None) or ""]
    }
    return [folder for folder in folders if folder in homes]


def _head(imports: list[str], folders: Sequence[Path], at: Path) -> str:
    lines = [line for line in imports if line.startswith("from __future__")]
    if folders:
        lines += ["import os", "import sys", ""]
        for folder in reversed(folders):
            relative = os.path.relpath(folder, at)
            lines.append(f"sys.path.insert(0, os.path.join(os.path.dirname(__file__), {relative!r}))")
        lines.append("")
    return "\n".join([*lines, *(line for line in dict.fromkeys(imports) if line not in lines)]).strip()
