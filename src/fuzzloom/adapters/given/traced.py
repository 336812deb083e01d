"""Which code a test file tests, judged from its imports and those of its helpers."""

import re
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from fuzzloom.adapters.adapted import imports_of, libraries_among

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_OF_TESTS = re.compile(r"tests?|testing|conftest|tests?_\w+|\w+_tests?")
_WRITES_STRATEGIES = re.compile(rb"(?m)^(from|import) hypothesis\b")


def root_of(path: Path) -> Path:
    """The folder of the project that a test file belongs to."""
    roots = (folder for folder in path.parents if any((folder / name).is_file() for name in _PROJECT_FILES))
    return next(roots, path.parent)


def code_under_test(item: pytest.Function) -> tuple[list[str], set[str]]:
    """The packages to trace for the file of this test, and the files of its helpers."""
    root, module = root_of(item.path), item.module
    plugins = (plugin for _, plugin in item.config.pluginmanager.list_name_plugin())
    conftests = [each for each in plugins if str(getattr(each, "__file__", "")).endswith("conftest.py")]
    names: list[str] = [module.__name__]
    helpers: list[Any] = [module, *conftests]
    for helper in helpers:
        for name in imports_of(Path(helper.__file__), helper.__package__):
            names.append(name)
            if (found := sys.modules.get(name)) and found not in helpers and _is_helper(found, root):
                helpers.append(found)
    of_tests = {helper.__name__ for helper in helpers}
    libraries = [
        name for name in libraries_among(names) if name not in of_tests and not _OF_TESTS.fullmatch(name)
    ]
    # A project that has a package tests that. The other libraries are its tests' tools, and may be large.
    own = [name for name in libraries if _is_in(sys.modules.get(name), root)]
    if any(hasattr(sys.modules[name], "__path__") for name in own):
        libraries = own
    return libraries or [module.__name__], {helper.__file__ for helper in helpers}


def _is_in(module: ModuleType | None, root: Path) -> bool:
    file = Path(getattr(module, "__file__", None) or "")
    return (
        file.suffix == ".py"
        and file.is_relative_to(root)
        and "site-packages" not in file.relative_to(root).parts
    )


def _is_helper(module: ModuleType, root: Path) -> bool:
    if not _is_in(module, root):
        return False
    if any(map(_OF_TESTS.fullmatch, module.__name__.split("."))):
        return True
    is_package = hasattr(module, "__path__")
    return not is_package and bool(_WRITES_STRATEGIES.search(Path(module.__file__ or "").read_bytes()))
