"""Line and branch coverage of a fuzzer's targets over its stored inputs, by coverage.py."""

import json
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from coverage import Coverage

from fuzzloom.adapters.loading import load_harness
from fuzzloom.errors import FuzzloomError
from fuzzloom.files import refuse_foreign
from fuzzloom.findings.execution.interpreter_task import InterpreterTask
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.layout import files_under
from fuzzloom.isolation.interpreter import Interpreter
from fuzzloom.isolation.limits import Limits
from fuzzloom.isolation.steps import run_limited

_BATCH = 1000


@dataclass(frozen=True)
class Covered:
    name: str
    lines: tuple[int, int]  # covered, of all
    branches: tuple[int, int]


@dataclass(frozen=True)
class Measurement:
    total: Covered
    files: list[Covered]
    inputs: int
    page: Path


def measure(harness: Path, working: bool, pages: Path) -> Measurement:
    """Seeds and the committed corpus count, and the working corpus if `working`."""
    (measurement,) = InterpreterTask(harness, Interpreter.current(), _measure, working, pages, load=False)
    return measurement


def _measure(path: Path, working: bool, pages: Path) -> Iterator[Measurement]:
    with tempfile.TemporaryDirectory(prefix="fuzzloom-") as scratch:
        settings = partial(Coverage, str(Path(scratch, "data")), branch=True, config_file=False)
        # Started before the import, so that definitions count as they do in any other coverage report.
        # The targets are not known yet, and without `include` coverage.py skips installed packages.
        tracer = settings(data_suffix=True, include="*")
        tracer.start()
        harness = load_harness(path)
        tracer.stop()
        tracer.save()
        layout, sources = harness.layout, [str(file) for file in harness.targets.files]
        if not sources:
            raise FuzzloomError(f"{path.name} names no package with Python source in `instrument`")
        inputs = layout.seed_files + layout.committed_files
        inputs += files_under(layout.output / "corpus") if working else []
        for start in range(0, len(inputs), _BATCH):
            batch = inputs[start : start + _BATCH]
            while batch:
                steps = partial(_steps, harness, batch, partial(settings, data_suffix=True, include=sources))
                finished, death = run_limited(steps, Limits(), harness.relaunch)
                # An input that hangs or crashes takes the batch's data with it.
                batch = (
                    batch[: len(finished)] + batch[len(finished) + 1 :]
                    if death and len(finished) < len(batch)
                    else []
                )

        total = settings()
        total.combine()
        page = pages / harness.name
        refuse_foreign(page / "index.html", f"<title>fuzzloom: {harness.name}".encode())
        total.html_report(sources, str(page), ignore_errors=True, title=f"fuzzloom: {harness.name}")
        total.json_report(sources, str(Path(scratch, "json")), ignore_errors=True)
        result = json.loads(Path(scratch, "json").read_bytes())
    files = [
        _covered(harness.targets.label(str(Path(name).absolute())) or name, file["summary"])
        for name, file in result["files"].items()
        if file["summary"]["num_statements"]
    ]
    yield Measurement(_covered(harness.name, result["totals"]), files, len(inputs), page / "index.html")


def _steps(harness: Harness, files: Sequence[Path], make_tracer: Callable[[], Coverage]) -> Iterator[None]:
    tracer = make_tracer()
    tracer.start()
    for file in files:
        harness.run(file.read_bytes())
        yield
    tracer.stop()
    tracer.save()


def _covered(name: str, summary: dict[str, int]) -> Covered:
    lines = summary["covered_lines"], summary["num_statements"]
    return Covered(name, lines, (summary.get("covered_branches", 0), summary.get("num_branches", 0)))
