"""Line and branch coverage over the stored inputs, by coverage.py: of each fuzzer, and of each library."""

import json
import tempfile
import tomllib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import partial
from importlib.util import find_spec
from itertools import accumulate
from pathlib import Path
from typing import TypeAlias

import msgspec
from coverage import Coverage, CoverageException

from fuzzloom.adapters.loading import load_harness
from fuzzloom.errors import FuzzloomError
from fuzzloom.files import refuse_foreign
from fuzzloom.findings.execution.interpreter_task import InterpreterTask, side_by_side
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.layout import files_under, project_root, started_in
from fuzzloom.harness.target.packages import Targets
from fuzzloom.isolation.interpreter import Interpreter
from fuzzloom.isolation.limits import Limits
from fuzzloom.isolation.steps import run_limited
from fuzzloom.project.discovery import usable

_BATCH = 1000
_DATA = ".coverage"  # coverage.py's own file, beside the pages

Sources: TypeAlias = dict[str, str]  # the label of each file, by its path


class Scope(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What counts: `[tool.fuzzloom.coverage]` in the project's pyproject.toml."""

    libraries: tuple[str, ...] = ()
    omit: tuple[str, ...] = ()
    exclude_lines: tuple[str, ...] | None = None

    def libraries_of(self, target: str) -> list[str]:
        """The listed libraries that hold the target or lie in it; else its outermost package."""
        outer = list(accumulate(target.split("."), "{}.{}".format))
        listed = [name for name in self.libraries if name in outer or name.startswith(f"{target}.")]
        # A namespace package has no origin, and is shared among libraries.
        return listed or [
            next((name for name in outer[:-1] if getattr(find_spec(name), "origin", 0)), target)
        ]

    def sources(self, *names: str) -> Sources:
        targets = Targets()
        for name in names:
            try:
                targets.add(name)
            except ModuleNotFoundError as error:
                raise FuzzloomError(f"[tool.fuzzloom.coverage] libraries: {error}") from None
        labels = {file: targets.label(file) or file for file in map(str, targets.files)}
        return {
            file: label
            for file, label in labels.items()
            if not any(fnmatchcase(label, pattern) for pattern in self.omit)
        }


def load_scope() -> Scope:
    file = project_root(started_in()) / "pyproject.toml"
    try:
        table = tomllib.loads(file.read_text("utf-8-sig")) if file.is_file() else {}
        for key in "tool", "fuzzloom", "coverage":
            table = msgspec.convert(table.get(key, {}), dict)
        return msgspec.convert(table, Scope)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        keys = ", ".join(Scope.__struct_fields__)
        raise FuzzloomError(
            f"{file}: {error}. [tool.fuzzloom.coverage] takes these lists of strings: {keys}"
        ) from None


@dataclass(frozen=True)
class Covered:
    name: str
    lines: tuple[int, int]  # covered, of all
    branches: tuple[int, int]


@dataclass(frozen=True)
class Measurement:
    """Of one fuzzer's targets, or of one library."""

    total: Covered
    files: list[Covered]
    inputs: int
    page: Path
    libraries: dict[str, Sources]


def measure(
    harnesses: Sequence[Path], working: bool, pages: Path
) -> Iterator[tuple[Path, Measurement | FuzzloomError]]:
    """Seeds and the committed corpus count, and the working corpus if `working`."""
    arguments = Interpreter.current(), _measure, working, pages, load_scope()
    return side_by_side(harnesses, lambda path: InterpreterTask(usable(path), *arguments, load=False))


def library_totals(measurements: Sequence[Measurement], pages: Path) -> Iterator[Measurement]:
    """Each library as a whole, over the fuzzers that trace any part of it."""
    libraries = {name: sources for each in measurements for name, sources in each.libraries.items()}
    for name in sorted(libraries, key=str.lower):
        fuzzers = [each for each in measurements if name in each.libraries]
        data = [each.page.with_name(_DATA) for each in fuzzers]
        folder = pages / "libraries" / name
        total, files = _report(name, libraries[name], data, folder, load_scope())
        inputs = sum(each.inputs for each in fuzzers)
        yield Measurement(total, files, inputs, folder / "index.html", {name: libraries[name]})


def _measure(path: Path, working: bool, pages: Path, scope: Scope) -> Iterator[Measurement]:
    with tempfile.TemporaryDirectory(prefix="fuzzloom-") as scratch:
        make_tracer = partial(
            Coverage, str(Path(scratch, "data")), data_suffix=True, branch=True, config_file=False
        )
        # Started before the import, so that definitions count as they do in any other coverage report.
        # The targets are not known yet, and without `include` coverage.py skips installed packages.
        tracer = make_tracer(include="*")
        tracer.start()
        harness = load_harness(path)
        tracer.stop()
        tracer.save()
        layout, names = harness.layout, harness.targets.names
        if not (sources := scope.sources(*names)):
            raise FuzzloomError(f"{path.name} names no package with Python source in `instrument`")
        libraries = {
            library: files
            for name in names
            for library in scope.libraries_of(name)
            if (files := scope.sources(library))
        }
        traced = sorted(set(sources).union(*libraries.values()))
        inputs = layout.seed_files + layout.committed_files
        inputs += files_under(layout.output / "corpus") if working else []
        for start in range(0, len(inputs), _BATCH):
            batch = inputs[start : start + _BATCH]
            while batch:
                steps = partial(_steps, harness, batch, partial(make_tracer, include=traced))
                finished, death = run_limited(steps, Limits(), harness.relaunch)
                # An input that hangs or crashes takes the batch's data with it.
                batch = (
                    batch[: len(finished)] + batch[len(finished) + 1 :]
                    if death and len(finished) < len(batch)
                    else []
                )
        folder = pages / harness.name
        total, rows = _report(harness.name, sources, list(Path(scratch).iterdir()), folder, scope)
    yield Measurement(total, rows, len(inputs), folder / "index.html", libraries)


def _steps(harness: Harness, files: Sequence[Path], make_tracer: Callable[[], Coverage]) -> Iterator[None]:
    tracer = make_tracer()
    tracer.start()
    for file in files:
        harness.run(file.read_bytes())
        yield
    tracer.stop()
    tracer.save()


def _report(
    name: str, sources: Sources, data: Sequence[Path], folder: Path, scope: Scope
) -> tuple[Covered, list[Covered]]:
    """Writes the pages of the combined data into `folder`, and returns the total and each file's share."""
    refuse_foreign(folder / "index.html", f"<title>fuzzloom: {name}".encode())
    folder.mkdir(parents=True, exist_ok=True)
    combined = Coverage(str(folder / _DATA), branch=True, config_file=False)
    combined.set_option("report:ignore_errors", True)
    if scope.exclude_lines is not None:
        combined.set_option("report:exclude_lines", list(scope.exclude_lines))
    with tempfile.NamedTemporaryFile(prefix="fuzzloom-") as summary:
        try:
            combined.erase()
            combined.combine(list(map(str, data)), keep=True)
            combined.html_report(list(sources), str(folder), title=f"fuzzloom: {name}")
            combined.json_report(list(sources), summary.name)
        except CoverageException as error:
            raise FuzzloomError(f"coverage.py: {error}") from None
        result = json.loads(Path(summary.name).read_bytes())
    labels = {Path(file).resolve(): label for file, label in sources.items()}
    files = [
        _covered(labels.get(Path(path).resolve(), path), file["summary"])
        for path, file in result["files"].items()
        if file["summary"]["num_statements"]
    ]
    return _covered(name, result["totals"]), files


def _covered(name: str, summary: dict[str, int]) -> Covered:
    lines = summary["covered_lines"], summary["num_statements"]
    return Covered(name, lines, (summary.get("covered_branches", 0), summary.get("num_branches", 0)))
