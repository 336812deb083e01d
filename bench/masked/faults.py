"""The faults that are planted beside accepted findings. The head of faults.toml explains the fields."""

import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from bench.bugs.manifest import Bug


@dataclass(frozen=True, kw_only=True)
class Fault(Bug):
    beside: str
    symptom: Literal["wrong answer", "exception", "hang"]
    spares_input: bool = False
    held_out: bool = False


def all_faults() -> list[Fault]:
    table = tomllib.loads(Path(__file__).with_name("faults.toml").read_text("utf-8"))
    return [Fault(name, "planted", **fields) for name, fields in table.items()]
