"""The parsers, as open.toml and held_out.toml give them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bench.contest import Subject, load

_WORK = """
import warnings
warnings.simplefilter("ignore")

def work(data):
    try:
        parse(data.decode("utf-8", "replace"))
    except Exception:
        pass
"""


@dataclass(frozen=True, kw_only=True)
class Parser(Subject):
    package: str
    requirements: Sequence[str] = ()
    seeds: Sequence[str] = ()

    @property
    def module(self) -> str:
        return self.source + _WORK

    def write_seeds(self, folder: Path, copies: int = 1) -> Path:
        folder.mkdir()
        for number, seed in enumerate([*self.seeds] * copies):
            (folder / str(number)).write_bytes(seed.encode())
        return folder


def all_parsers() -> list[Parser]:
    return load(Parser, Path(__file__).parent)
