"""What the benchmarks of the engine share: their options, their cases' files and their tables."""

import argparse
import compileall
import tempfile
import tomllib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from bench.measure import ROOT, environment

CONTENDERS = ("fuzzloom", "atheris")


@dataclass(frozen=True, kw_only=True)
class Subject:
    name: str
    source: str  # of the module `target`
    held_out: bool = False


S = TypeVar("S", bound=Subject)
T = TypeVar("T")


def load(kind: type[S], folder: Path) -> list[S]:
    """Held-out cases are known by number, so that their results tell nothing to whoever tunes the engine."""
    shown, hidden = (tomllib.loads((folder / f).read_text("utf-8")) for f in ("open.toml", "held_out.toml"))
    return [kind(name=name, **fields) for name, fields in shown.items()] + [
        kind(name=f"held-out-{number}", held_out=True, **fields)
        for number, fields in enumerate(hidden.values(), 1)
    ]


def option_parser(name: str, description: str | None, seconds: float) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(f"python -m bench.{name}", description=description)
    add = parser.add_argument
    add("--only", nargs="+", default=(), metavar="NAME", help="the cases to run (default: all)")
    add("--seconds", type=float, default=seconds, help="of CPU time for each trial (default: %(default)s)")
    add("--contenders", nargs="+", choices=CONTENDERS, default=CONTENDERS)
    add("--jobs", type=int, default=1, help="cases to run at a time (default: 1)")
    add("--held-out", action="store_true", help="also run the held-out cases, and report them apart")
    add("--seed", type=int, default=1, help="libFuzzer's random seed (default: 1)")
    return parser


def chosen(subjects: Sequence[S], options: argparse.Namespace) -> list[S]:
    offered = [each for each in subjects if options.held_out or not each.held_out]
    names = [each.name for each in offered]
    if unknown := set(options.only).difference(names):
        raise SystemExit(f"There is no case {min(unknown)}. Choose from: {' '.join(names)}")
    return [each for each in offered if each.name in (options.only or names)]


def run_all(trial: Callable[[S], T], subjects: Sequence[S], jobs: int) -> list[tuple[S, T]]:
    for folder in "src", "bench":  # or the first trial would pay for it
        compileall.compile_dir(ROOT / folder, quiet=2)
    with ThreadPoolExecutor(jobs) as pool:
        return list(zip(subjects, pool.map(trial, subjects), strict=True))


@contextmanager
def project(library: Path = ROOT) -> Iterator[tuple[Path, dict[str, str]]]:
    """An empty folder, and an environment in which `library` can be imported and caches start empty."""
    with tempfile.TemporaryDirectory(prefix="fuzzloom-bench-", ignore_cleanup_errors=True) as scratch:
        settings = environment(library) | {
            "TMPDIR": scratch,
            "XDG_CACHE_HOME": scratch,
            "PYTHONHASHSEED": "0",
        }
        settings.pop("PYTHONDONTWRITEBYTECODE", None)
        yield Path(scratch), settings


def write_peer(folder: Path, body: str, library: str, traced: str = "target", prelude: str = "") -> Path:
    """The plain Atheris harness that matches `measure.write_harness`."""
    (folder / "target.py").write_text(library, "utf-8")
    harness = folder / "peer.py"
    harness.write_text(
        f"import sys, atheris\n{prelude}\n"
        f"with atheris.instrument_imports(include=[{traced!r}]): import target\n"
        f"def test_one(data): {body}\n"
        "atheris.Setup(sys.argv, test_one)\natheris.Fuzz()\n"
    )
    return harness


def print_table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    for row in heading, ["---", *["--:"] * (len(heading) - 1)], *rows:
        print(f"| {' | '.join(row)} |")
    print(flush=True)
