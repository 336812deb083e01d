"""A file's tests as pytest sees them, with its package, conftest.py, classes, marks and parameters."""

import faulthandler
import io
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

import pytest
from _pytest.config import ConftestImportFailure, _prepareconfig

from fuzzloom.errors import FuzzloomError

# Tracing needs the code that the source compiles to, so assertions are not rewritten.
_OPTIONS = ("--collect-only", "--capture=no", "--assert=plain", "--no-header")


class _Plugin:
    def __init__(self) -> None:
        self.error: BaseException | None = None
        self.items: list[pytest.Item] = []

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Any:
        early_config.known_args_namespace.no_cov = True  # or pytest-cov would trace every run
        return (yield)

    def pytest_itemcollected(self, item: pytest.Item) -> None:
        self.items.append(item)  # even one that is then deselected, so that it can be named

    def pytest_exception_interact(self, call: pytest.CallInfo[Any]) -> None:
        self.error = self.error or (call.excinfo and call.excinfo.value)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if report.skipped and isinstance(report.longrepr, tuple):
            self.error = FuzzloomError(f"pytest skips {report.nodeid}. {report.longrepr[-1]}")


def collect(path: Path) -> list[pytest.Function]:
    """Pytest's session stays open, for the tests' fixtures."""
    plugin, had_handlers = _Plugin(), faulthandler.is_enabled()
    try:
        config = _prepareconfig([*_OPTIONS, str(path)], [plugin])
        with redirect_stdout(io.StringIO()):  # pytest keeps this for its own report
            config._do_configure()
        session = pytest.Session.from_config(config)
        config.hook.pytest_sessionstart(session=session)
        # It would now read the constants of every module, for a search that is not going to run.
        config.pluginmanager.set_blocked("hypothesispytest")
        config.hook.pytest_collection(session=session)
    except (ConftestImportFailure, pytest.UsageError, pytest.Session.Failed) as error:
        plugin.error = plugin.error or error
    except pytest.skip.Exception as error:
        plugin.error = FuzzloomError(f"a conftest.py skips {path}: {error}")
    if not had_handlers:
        faulthandler.disable()  # libFuzzer sets no handler for a signal that has one
    if plugin.error:
        wrappers = ConftestImportFailure | pytest.Collector.CollectError
        raise (isinstance(plugin.error, wrappers) and plugin.error.__cause__) or plugin.error
    return [item for item in plugin.items if isinstance(item, pytest.Function) and item.path == path]
