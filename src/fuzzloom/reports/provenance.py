"""When something ran, and on which code."""

import os
import platform
import re
import subprocess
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
            text=True,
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
    from importlib.metadata import distributions  # slow to import, and few runs need it

    # An editable install lists no package, but its own folder has the name: `name-1.0.dist-info/`.
    listed = re.compile(rf"\n{re.escape(top)}[/.,-]")
    found = [each.metadata for each in distributions() if listed.search(f"\n{each.read_text('RECORD')}")]
    return {metadata["Name"]: metadata["Version"] for metadata in reversed(found)}
