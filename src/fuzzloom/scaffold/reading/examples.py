"""The calls and texts in docstrings, the README and the project's tests. They are read, and never run."""

import ast
import inspect
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from importlib import metadata
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from fuzzloom.scaffold.reading.sources import parsed, source_of

UNKNOWN: Any = object()  # an argument that is no literal
MAX_TEXT = 1500

_MAX_TEST_BYTES = 600_000
_MAX_CALLS = 40  # of one name
_PROMPT = re.compile(r"^[ \t]*>>> (.*(?:\n[ \t]*\.\.\.(?: .*)?$)*)", re.MULTILINE)
_BLOCK = re.compile(r"^```.*\n((?s:.*?))^```|[:\n]\n((?:(?: {2,}|\t).*\n|\n(?= {2}))+)", re.MULTILINE)
_NAMING = re.compile(r"[\w.]+\(|\bimport .*|\A[\w.]+\Z")
_NO_DATA = re.compile(r">>>|^(import|from|pip|python|\$) ")
_SPAN = re.compile(r"`([^`\n]{2,80})`")
_QUOTED = re.compile(r"""(?<![\w"'])(["'])([^"'\n]{2,80})\1(?!\w)""")


class Example(NamedTuple):
    positional: list[Any]
    named: dict[str, Any]


@dataclass
class Examples:
    calls: dict[str, list[Example]] = field(default_factory=lambda: defaultdict(list))  # by the last name
    texts: dict[str | bytes, None] = field(default_factory=dict)
    documented: set[str] = field(default_factory=set)  # the names that the README or a doctest uses
    assigned: dict[str, list[Example]] = field(default_factory=lambda: defaultdict(list))  # by attribute

    def add_prose(self, prose: str, *, is_readme: bool) -> None:
        variables: dict[str, Any] = {}
        pieces = [re.sub(r"\n[ \t]*\.\.\. ?", "\n", lines) for lines in _PROMPT.findall(prose)]
        blocks = [textwrap.dedent(a or b) for a, b in _BLOCK.findall(prose)] if is_readme else []
        spans = _SPAN.findall(prose) if is_readme else []
        for piece in (*pieces, *blocks, *spans):
            self.documented.update(re.findall(r"\w+", " ".join(_NAMING.findall(piece))))
            if not self.add_code(piece, variables) and not _NO_DATA.search(piece):
                self._add_text(piece)
        if is_readme:  # a library for markup can read its own README
            for start in range(0, min(len(prose), 1200), 300):
                self._add_text(prose[start : start + 300])

    def add_docstring(self, docstring: str) -> None:
        """Besides doctests, it may show code in a block, and values in quotes."""
        self.add_prose(docstring, is_readme=False)
        for fenced, indented in _BLOCK.findall(docstring + "\n"):
            if "(" in (block := textwrap.dedent(fenced or indented)) and self.add_code(block, {}):
                self.documented.update(re.findall(r"(\w+)\(", block))
        for _, quoted in _QUOTED.findall(docstring):
            self._add_text(quoted)

    def add_code(self, source: str, variables: dict[str, Any]) -> bool:
        """Whether it holds a call."""
        calls = False
        nodes = [
            node
            for node in ast.walk(parsed(source))
            if isinstance(node, ast.Call | ast.Assign | ast.Constant)
        ]
        for node in sorted(nodes, key=lambda node: node.lineno):
            if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name):
                variables[node.targets[0].id] = _value(node.value, variables)
            elif isinstance(node, ast.Assign) and isinstance(target := node.targets[0], ast.Attribute):
                if getattr(target.value, "id", "self") != "self":
                    self.assigned[target.attr].append(Example([_value(node.value, variables)], {}))
            elif isinstance(node, ast.Constant):
                self._add_text(node.value)
            elif isinstance(node, ast.Call):
                calls = True
                known = self.calls[getattr(node.func, "attr", None) or getattr(node.func, "id", "")]
                named = {each.arg: _value(each.value, variables) for each in node.keywords if each.arg}
                example = Example([_value(each, variables) for each in node.args], named)
                # Past the limit, only an example that shows a new keyword is worth keeping.
                if len(known) < _MAX_CALLS or named.keys() - {name for each in known for name in each.named}:
                    known.append(example)
        return calls

    def _add_text(self, text: object) -> None:
        if isinstance(text, str | bytes) and 1 < len(text) <= MAX_TEXT:
            self.texts[text] = None


def _value(node: ast.expr, variables: dict[str, Any]) -> Any:
    if isinstance(node, ast.Name):
        return variables.get(node.id, UNKNOWN)
    with suppress(ValueError, TypeError, RecursionError):
        return ast.literal_eval(node)
    return UNKNOWN


def read_examples(top: str, place: Path, docstrings: Iterable[str], project: Path) -> Examples:
    """`place` is the package's folder or file."""
    examples = Examples()
    for docstring in docstrings:
        examples.add_docstring(inspect.cleandoc(docstring))
    is_ours = place.parent in (project, project / "src")
    readmes = [source_of(file) for file in sorted(project.glob("README*")) if is_ours]
    for readme in readmes or _described(place):
        examples.add_prose(readme, is_readme=True)
    room = _MAX_TEST_BYTES
    for folder in project / "tests", project / "test", place / "tests", place / "test":
        for test in islice(sorted(folder.rglob("*.py")), 500):
            if top in (source := source_of(test)) and len(source) < room:
                room -= len(source)
                examples.add_code(source, {})
    return examples


def _described(place: Path) -> Iterator[str]:
    """The README in the metadata of the distribution that installed it."""
    for record in sorted(place.parent.glob("*.dist-info/RECORD")):
        if re.search(rf"^{re.escape(place.name)}[/,]", source_of(record), re.MULTILINE):
            yield str(metadata.PathDistribution(record.parent).metadata.json.get("description", ""))
