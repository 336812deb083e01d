"""What all adapters share: a harness made for a file, and finding out which code that file tests."""

import ast
import re
import sys
from collections.abc import Callable, Iterable
from importlib.util import find_spec, resolve_name
from pathlib import Path

from fuzzloom.harness.case import Case
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.layout import short_name
from fuzzloom.harness.pattern import Pattern
from fuzzloom.harness.target.packages import Targets

_TOOLS = frozenset(
    {"atheris", "fuzz_common", "fuzzloom", "hypothesis", "mock", "pytest", "typing_extensions"}
)


class Adapted(Harness):
    """The harness of a file that makes no Fuzzer. `module` is the name under which it was imported."""

    def __init__(self, path: Path, module: str, packages: Iterable[str]) -> None:
        super().__init__(re.sub(r"^\W|[^\w.-]", "_", short_name(path), flags=re.ASCII)[:100] or "_")
        self.filename, self.module, self.files = str(path), module, {str(path)}
        self.targets = Targets(loading=True)
        for package in packages:
            self.targets.add(package)

    def add(self, name: str, body: Callable[[Case], object], raw: bool = False) -> None:
        self.patterns[name] = Pattern(name, body, 1, raw)


def imports_of(path: Path, package: str | None = None) -> list[str]:
    """The full names of the modules that a file of `package` imports, wherever in it."""
    names = []
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.level <= len(package.split(".") if package else ()):
            module = resolve_name("." * node.level + (node.module or ""), package)
            inner = [f"{module}.{alias.name}" for alias in node.names]
            names += [name if name in sys.modules else module for name in inner]
    return list(dict.fromkeys(names))


def libraries_among(modules: Iterable[str]) -> list[str]:
    """Their top-level packages, without Python's own and the tools that tests are written with."""
    tops = dict.fromkeys(name.partition(".")[0] for name in modules)
    return [
        top
        for top in tops
        if top not in sys.stdlib_module_names
        and top not in _TOOLS
        and (getattr(sys.modules[top], "__spec__", None) if top in sys.modules else find_spec(top))
    ]
