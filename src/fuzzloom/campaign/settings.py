"""What a campaign is told: by options, else by `[tool.fuzzloom]` in the project's pyproject.toml."""

import os
import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from fuzzloom.engine.options import parse_options
from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.layout import project_root
from fuzzloom.isolation.limits import Limits

_SECONDS = {"": 1, "s": 1, "m": 60, "h": 3600, "d": 86400}
_KINDS = {"time": (str, int, float), "jobs": (int,), "fuzzers": (list,), "exclude": (list,), "flags": (list,)}
# A campaign starts and stops its fuzzers itself.
_REFUSED_FLAGS = ("jobs", "fork", "merge", "set_cover_merge", "minimize_crash", "max_total_time")


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def seconds_in(text: str) -> float:
    part = r"(\d+(?:\.\d+)?)([smhd]|$)"
    seconds = sum(float(number) * _SECONDS[unit] for number, unit in re.findall(part, text))
    if not re.fullmatch(f"(?:{part})+", text) or seconds <= 0:
        raise ValueError(f"{text!r} is not a length of time, such as 90s, 10m or 1h30m")
    return seconds


@dataclass(frozen=True)
class Settings:
    time: float = 600
    jobs: int = field(default_factory=cores)
    fuzzers: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        for flag in self.flags:
            if flag.lstrip("-").partition("=")[0] in _REFUSED_FLAGS:
                raise FuzzloomError(f"a campaign cannot pass on {flag}: use --time and --jobs")

    @property
    def limits(self) -> Limits:
        return parse_options("fuzzloom run --flag", "", self.flags).limits


def load_settings(given: Mapping[str, Any]) -> Settings:
    root = project_root(Path.cwd())
    file = root / "pyproject.toml"
    try:
        stored = _checked(tomllib.loads(file.read_text("utf-8-sig")), root) if file.is_file() else {}
    except (ValueError, RecursionError) as error:
        raise FuzzloomError(f"{file}: {error}") from None
    if given.get("fuzzers"):  # one that is asked for by name runs, though the nightly campaign leaves it out
        stored.pop("exclude", None)
    return Settings(**stored | {key: value for key, value in given.items() if value})


def _checked(document: dict[str, Any], root: Path) -> dict[str, Any]:
    tool = document.get("tool", {})
    table = tool.get("fuzzloom", {}) if isinstance(tool, dict) else {}
    if not isinstance(table, dict):
        raise ValueError("tool.fuzzloom must be a table")
    table.pop("coverage", None)  # `fuzzloom coverage` reads that table
    for key, value in table.items():
        if key not in _KINDS:
            raise ValueError(f"[tool.fuzzloom] has no setting {key!r}. It has: {', '.join(_KINDS)}")
        texts = not isinstance(value, list) or all(isinstance(item, str) for item in value)
        if type(value) not in _KINDS[key] or not texts or (key == "jobs" and value < 1):
            wanted = {"time": 'a length of time, such as "10m"', "jobs": "a whole number of 1 or more"}
            raise ValueError(f"[tool.fuzzloom] {key} must be {wanted.get(key, 'a list of strings')}")
    if "time" in table:
        table["time"] = seconds_in(str(table["time"]))
    for key in {"fuzzers", "exclude"} & table.keys():
        table[key] = [str(root / name) if (root / name).exists() else name for name in table[key]]
    return table
