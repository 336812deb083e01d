"""The code under test: which files belong to it, and what each file is called."""

import importlib.util
import os
import sys
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.layout import FROZEN

KIT_FOLDER = str(Path(sys._getframe().f_code.co_filename).parents[2]) + os.sep
TARGETS = "__fuzzloom_targets__"
_STAND_INS = tuple(
    f"{Path(KIT_FOLDER, name)}{os.sep}" for name in ("oracles", "adapters/plain", "values/typed/strategies")
)
_STANDARD_FOLDER = str(Path(os.__file__).parent) + os.sep


class Targets:
    """The packages that a harness named in `instrument`."""

    def __init__(self, loading: bool = False) -> None:
        self.names: list[str] = []
        self.loading = loading  # for a command, and not in order to fuzz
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
        return self._matching("*.py")

    @property
    def libraries(self) -> list[Path]:
        """Their extension modules, and the other native libraries that they hold."""
        return self._matching("*.so")

    def _matching(self, pattern: str) -> list[Path]:
        roots = map(Path, self._roots)
        found = {file for root in roots for file in (root.rglob(pattern) if root.is_dir() else [root])}
        return sorted(file for file in found if file.match(pattern))

    def label(self, filename: str) -> str | None:
        """A name for the file that is the same on every machine; None if it is not the target's."""
        if filename not in self._labels:
            root = next((root for root in self._roots if filename.startswith(root)), None)
            self._labels[filename] = root and self._roots[root] + filename.removeprefix(root)
        return self._labels[filename]

    def name(self, filename: str) -> str:
        """The same for any file, traced or not."""
        return self.label(filename) or _within_package(filename)

    def is_kit(self, filename: str) -> bool:
        return filename.startswith(KIT_FOLDER) and not self.label(filename)

    def is_kits_fault(self, filename: str) -> bool:
        """For an exception raised there. Some of the kit calls the target, or stands in for what it calls."""
        return self.is_kit(filename) and not filename.startswith(_STAND_INS)

    def is_standard(self, filename: str) -> bool:
        """Whether it is Python's own, or made by `exec`, and not a target."""
        return is_pythons_own(filename) and not self.label(filename)


@cache
def _within_package(filename: str) -> str:
    path = Path(filename)
    if not path.is_absolute():
        return filename
    top = next(folder for folder in path.parents if not (folder / "__init__.py").exists())
    return path.relative_to(top).as_posix()


@cache
def is_pythons_own(filename: str) -> bool:
    top = filename.removeprefix(_STANDARD_FOLDER).partition(os.sep)[0].removesuffix(".py")
    return filename.startswith("<") or top in sys.stdlib_module_names


def targets_being_named() -> Targets:
    """Those of the harness that is being imported. They live in its module, where a loader may put them."""
    frame = sys._getframe()
    while TARGETS not in frame.f_globals and frame.f_back:
        frame = frame.f_back
    targets: Targets = frame.f_globals.setdefault(TARGETS, Targets())
    return targets


def check_names(names: Sequence[object]) -> None:
    if not names or not all(isinstance(name, str) and name and name[0] != "." for name in names):
        raise FuzzloomError('instrument() takes the names of the packages to trace: instrument("mylib")')
