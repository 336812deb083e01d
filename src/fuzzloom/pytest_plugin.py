"""Under pytest, each seed, corpus entry and finding of a harness is a test. Atheris is not needed."""

# pytest.TerminalReporter came with pytest 8.4, so annotations must not be evaluated.
from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--no-fuzzloom", action="store_true", help="do not run the stored inputs of harnesses")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not _is_named_like_harness(file_path) or parent.config.getoption("no_fuzzloom"):
        return None
    # Imported late, since every pytest run in the environment loads this module.
    from fuzzloom.adapters.loading import looks_like_harness
    from fuzzloom.project.pytest_items import HarnessFile

    return HarnessFile.from_parent(parent, path=file_path) if looks_like_harness(file_path) else None


class _NotImported(pytest.Module):
    def collect(self) -> list[pytest.Item]:
        return []


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makemodule(module_path: Path, parent: pytest.Collector) -> pytest.Module | None:
    """Pytest imports a file that it is given by name, and a plain Atheris harness may then start fuzzing."""
    if not _is_named_like_harness(module_path):
        return None
    from fuzzloom.adapters.loading import adapter_for

    unguarded = adapter_for(module_path) == "plain" and b"__main__" not in module_path.read_bytes()
    return _NotImported.from_parent(parent, path=module_path) if unguarded else None


def _is_named_like_harness(path: Path) -> bool:
    return path.name.startswith("fuzz_") or path.name.endswith("_fuzzer.py")


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter) -> None:
    for line in _fixed(terminalreporter):
        terminalreporter.write_line(line, green=True)


def _fixed(reporter: pytest.TerminalReporter) -> Iterator[str]:
    for report in reporter.stats.get("xpassed", []):
        for name, folder in report.user_properties:
            if name == "fuzzloom_known":
                yield f"fuzzloom: the known finding {folder} is fixed: remove its folder"
