"""Finding or installing another release of a package."""

import hashlib
import re
import shutil
import subprocess
import sys
import sysconfig
from importlib import metadata
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

from fuzzloom.errors import FuzzloomError
from fuzzloom.files import locked
from fuzzloom.harness.layout import output_root

_REQUIREMENT = re.compile(r"[A-Za-z0-9][\w.-]*(\[[\w,.-]+\])? *[=<>~!]=?[\w.*+!,=<>~ -]+")


def version_of(module: ModuleType) -> str:
    place = Path(next(iter(getattr(module, "__path__", ())), None) or module.__file__ or "")
    for each in metadata.distributions(path=[str(place.parent)]):
        if any(file.parts[0] == place.name for file in each.files or ()):
            return each.version
    return str(getattr(module, "__version__", None) or f"the one in {place.parent.name}/")


def folder_with(top: str, source: str, base: Path) -> Path:
    folder = base / source
    if not folder.is_dir():
        if not _REQUIREMENT.fullmatch(source):
            raise FuzzloomError(f"{source!r} is neither a folder nor a requirement such as {top}==1.4")
        folder = _installed(source)
    for each in folder / "src", folder:
        if PathFinder.find_spec(top, [str(each)]):
            return each.resolve()
    raise FuzzloomError(f"{source} does not hold {top}: name the folder from which it can be imported")


def _installed(requirement: str) -> Path:
    """It is installed once, into the output folder."""
    digest = hashlib.sha256(f"{requirement} {sys.version_info[:2]}".encode()).hexdigest()[:8]
    folder = output_root() / ".releases" / f"{re.sub(r'[^A-Za-z0-9.]+', '-', requirement)}-{digest}"
    folder.parent.mkdir(parents=True, exist_ok=True)
    with locked(folder.parent):
        if not folder.exists():
            draft = folder.with_name("draft")
            shutil.rmtree(draft, ignore_errors=True)
            done = subprocess.run(
                [*_installer(), "--target", draft, requirement], capture_output=True, text=True
            )
            if done.returncode:
                reason = done.stderr.strip().rpartition("\n")[2]
                raise FuzzloomError(
                    f"cannot install {requirement}: {reason}\nName a folder that holds it instead."
                )
            draft.rename(folder)
    return folder


def _installer() -> list[str]:
    """An environment that uv made has no pip, but Python carries a wheel of it that can be run."""
    if not find_spec("pip"):
        if shutil.which("uv"):
            return ["uv", "pip", "install", "--python", sys.executable]
        for wheel in Path(sysconfig.get_path("stdlib"), "ensurepip", "_bundled").glob("pip-*.whl"):
            return [sys.executable, str(wheel / "pip"), "install"]
    return [sys.executable, "-m", "pip", "install"]
