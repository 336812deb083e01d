"""When something ran, and on which code."""

import glob
import os
import platform
import re
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import TypeAlias

Timestamp: TypeAlias = str  # ISO 8601 in UTC, so that the order of two is that of their texts

_GIT_SECONDS = 10


@dataclass(frozen=True)
class Sighting:
    time: Timestamp
    commit: str = ""
    versions: dict[str, str] = field(default_factory=dict)


def now() -> Timestamp:
    return datetime.now(UTC).isoformat(timespec="microseconds")


@cache
def commit_of(project: Path) -> str:
    """It ends in `-dirty` if a tracked file has changed since. Empty outside a Git repository."""
    command = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
    environment = {name: value for name, value in os.environ.items() if name != "LD_PRELOAD"}
    try:
        done = subprocess.run(
            command,
            cwd=project,
            env=environment,
            input="",
            capture_output=True,
            errors="replace",
            timeout=_GIT_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return done.stdout.strip()


def versions_of(packages: Iterable[str]) -> dict[str, str]:
    """Those of Python, of the kit, and of the distributions that hold these packages."""
    versions = {"python": platform.python_version()}
    for top in dict.fromkeys(["fuzzloom", "atheris", *(name.partition(".")[0] for name in packages)]):
        versions = versions | _distributions_of(top)
    return versions


@cache
def _distributions_of(top: str) -> dict[str, str]:
    """Every run asks, and importlib.metadata would take a tenth of a short one."""
    for folder in map(Path, sys.path):
        installed = list(folder.glob("*.dist-info"))
        # By name first, which also finds an editable install.
        found = [each for each in installed if each.name.partition("-")[0].lower() == top.lower()]
        if installed and not found and ((folder / top).exists() or any(folder.glob(f"{glob.escape(top)}.*"))):
            listed = re.compile(rf"\n{re.escape(top)}[/.]")
            found = [each for each in installed if listed.search("\n" + _text_of(each / "RECORD"))]
        if found:
            return dict(
                filter(None, (_name_and_version(_text_of(each / "METADATA")) for each in sorted(found)))
            )
    return {}


def _name_and_version(metadata: str) -> tuple[str, str] | None:
    name, version = (re.search(rf"^{field}: *(\S+)", metadata, re.MULTILINE) for field in ("Name", "Version"))
    return (name[1], version[1]) if name and version else None


def _text_of(file: Path) -> str:
    try:
        return file.read_text("utf-8", "replace")
    except OSError:
        return ""
