"""The conditions, as open.toml and held_out.toml give them."""

from dataclasses import dataclass
from pathlib import Path

from bench.contest import Subject, load


@dataclass(frozen=True, kw_only=True)
class Condition(Subject):
    draws: str
    solution: str
    slow: bool = False

    @property
    def module(self) -> str:
        return f"from bench.conditions.secret import blob, number, word\n{self.source}"


def all_conditions() -> list[Condition]:
    return load(Condition, Path(__file__).parent)
