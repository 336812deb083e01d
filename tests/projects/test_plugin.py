"""Every pytest run in the environment loads the plugin, so it must load on every pytest that is allowed."""

import runpy

import pytest

from fuzzloom import pytest_plugin


def test_it_loads_without_the_names_that_later_releases_added(monkeypatch):
    monkeypatch.delattr(pytest, "TerminalReporter", raising=False)
    plugin = runpy.run_path(pytest_plugin.__file__)
    assert "pytest_terminal_summary" in plugin
