"""A pytest plugin that runs a library's tests on rewritten code, and writes down how each one ends."""

import json
import sys
from pathlib import Path

import pytest

MODES = ("plain", "counters", "probes")


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--rewritten", choices=MODES, default="plain")
    parser.addoption("--outcomes", type=Path, help="the JSON file to write")


def pytest_configure(config: pytest.Config) -> None:
    config.pluginmanager.register(Recorder(config))


class Recorder:
    def __init__(self, config: pytest.Config) -> None:
        from fuzzloom.tracing.tracer import Tracer

        self._mode, self._file = config.getoption("rewritten"), config.getoption("outcomes")
        # The tests are rewritten too: they hold the most varied syntax, and look at their own frames.
        root = f"{Path.cwd()}/"
        self._tracer = Tracer(traces=lambda filename: filename.startswith(root))
        self._outcomes: dict[str, str] = {}
        self._modules = self._probed = 0

    def pytest_runtest_logstart(self) -> None:
        if self._mode != "plain" and self._modules != len(sys.modules):
            self._tracer.install()
            self._tracer.probe(self._mode == "probes")
            self._modules = len(sys.modules)
        self._tracer.operands.clear()

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._outcomes[f"{report.nodeid} ({report.when})"] = report.outcome

    def pytest_runtest_logfinish(self) -> None:
        self._probed += bool(self._tracer.operands.sites)

    def pytest_sessionfinish(self) -> None:
        hit = sum(map(bool, self._tracer.counters))
        self._file.write_text(json.dumps([self._outcomes, hit, self._probed]))
