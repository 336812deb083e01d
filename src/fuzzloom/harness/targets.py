"""The code under test: which files belong to it, and how a stack is named after it."""

import importlib.util
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TypeAlias

from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.project import FROZEN

# A file name and a function name. Stacks list the innermost frame first.
Frame: TypeAlias = tuple[str, str]

_KIT = str(Path(sys._getframe().f_code.co_filename).parent.parent) + os.sep


class Targets:
    """The packages that a harness named in `instrument`."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self._roots: dict[str, str] = {}
        self._labels: dict[str, str | None] = {}

    def add(self, name: str) -> None:
        module = sys.modules.get(name)
        spec = module.__spec__ if module else importlib.util.find_spec(name)
        if spec is None:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        label = name.replace(".", "/")
        for folder in spec.submodule_search_locations or ():
            self._roots[folder + os.sep] = label + "/"
        if spec.origin and spec.submodule_search_locations is None:
            self._roots[f"<frozen {name}>" if spec.origin == "frozen" else spec.origin] = label + ".py"
        if FROZEN:  # PyInstaller gives code relative file names
            self._roots |= {f"{label}/": f"{label}/", f"{label}.py": f"{label}.py"}
        self.names.append(name)
        self._labels.clear()

    @property
    def files(self) -> list[Path]:
        """Every source file of the targets, imported or not."""
        roots = map(Path, self._roots)
        found = {file for root in roots for file in (root.rglob("*.py") if root.is_dir() else [root])}
        return sorted(file for file in found if file.suffix == ".py")

    def label(self, filename: str) -> str | None:
        """A name for the file that is the same on every machine; None if it is not the target's."""
        if filename not in self._labels:
            root = next((root for root in self._roots if filename.startswith(root)), None)
            self._labels[filename] = root and self._roots[root] + filename.removeprefix(root)
        return self._labels[filename]

    def places(self, stack: Sequence[Frame], harness: str) -> list[str]:
        """The target's frames as `file:function`; where it has none, the harness's."""
        in_target = [f"{label}:{function}" for file, function in stack if (label := self.label(file))]
        return in_target or [f"{Path(file).name}:{function}" for file, function in stack if file == harness]

    def is_kit(self, filename: str) -> bool:
        return filename.startswith(_KIT) and not self.label(filename)


_current = Targets()


def current_targets() -> Targets:
    """The targets of the harness that is being imported."""
    return _current


def start_new_targets() -> None:
    """Keep the next harness's targets apart from those of the ones already loaded."""
    global _current
    _current = Targets()


def check_names(names: Sequence[object]) -> None:
    if not names or not all(isinstance(name, str) and name and name[0] != "." for name in names):
        raise FuzzloomError('instrument() takes the names of the packages to trace: instrument("mylib")')
