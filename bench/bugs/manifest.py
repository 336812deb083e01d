"""The bugs, and throw-away copies of a library with and without each."""

import compileall
import hashlib
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from bench.measure import ROOT, uv

GROUPS = ("real", "planted")
COPIES = ROOT / ".bench" / "copies"


@dataclass(frozen=True)
class Bug:
    name: str
    group: str
    fuzzer: str
    package: str
    file: str
    old: str
    new: str
    release: str = ""  # else the installed one
    fixed: str = ""
    needs: Sequence[str] = ()
    raises: bool = False


@dataclass(frozen=True)
class Copies:
    """Folders to put in front of the module path."""

    broken: Path
    fixed: list[Path]


def all_bugs() -> list[Bug]:
    return [
        Bug(name, group, **fields)
        for group in GROUPS
        for name, fields in tomllib.loads(
            Path(__file__).with_name(f"{group}.toml").read_text("utf-8")
        ).items()
    ]


def copies_of(bug: Bug, root: Path) -> Copies:
    release = bug.release or version(bug.package)
    plain, edited = _copy(bug, release, root, edit=False), _copy(bug, release, root, edit=True)
    if bug.group == "planted":
        return Copies(edited, [plain])
    return Copies(plain, [edited, *([_copy(bug, bug.fixed, root, edit=False)] if bug.fixed else [])])


def edited(bug: Bug, source: str) -> str:
    if bug.old not in source:
        sys.exit(f"{bug.name}: {bug.file} does not hold {bug.old!r}")
    return source.replace(bug.old, bug.new)


def _copy(bug: Bug, release: str, root: Path, edit: bool) -> Path:
    change = hashlib.sha256(repr((bug.file, bug.old, bug.new)).encode()).hexdigest()[:8]
    folder = root / (f"{bug.package}-{release}" + f"-{change}" * edit)
    if not folder.exists():
        draft = root / "draft"
        shutil.rmtree(draft, ignore_errors=True)
        install = [uv(), "pip", "install", "--quiet", "--python", sys.executable]
        wanted = [f"{bug.package}=={release}", *bug.needs]
        # Copied, since an edit through a hard link would reach uv's cache and every environment.
        subprocess.run([*install, "--no-deps", "--link-mode=copy", "--target", draft, *wanted], check=True)
        if edit:
            (draft / bug.file).write_text(edited(bug, (draft / bug.file).read_text("utf-8")), "utf-8")
        compileall.compile_dir(draft, ddir=folder, quiet=2)
        draft.rename(folder)
    return folder
