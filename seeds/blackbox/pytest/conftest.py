from pathlib import Path

import pytest


def pytest_addoption(parser):
    parser.addoption("--input", type=Path, help="the file that the fuzzer wrote")


@pytest.fixture
def fuzzed(request):
    """The input is data for the test. It is never imported or run."""
    return request.config.getoption("--input").read_bytes()
