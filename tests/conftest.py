import itertools
import linecache
import os
import textwrap
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from fuzzloom.tracing.tracer import Tracer
from tests.project import Project

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _state_folder(tmp_path_factory):
    """Running a harness leaves a record, and rewritten code, in the user's home."""
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(scope="session")
def shared():
    """Public reference material that is not part of the project."""
    folder = os.environ.get("FUZZLOOM_SHARED")
    if not folder or not Path(folder).is_dir():
        pytest.skip("FUZZLOOM_SHARED does not name a folder")
    return Path(folder).resolve()


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path / "my project")


@pytest.fixture(scope="session")
def load(tmp_path_factory):
    """Run source as a module: `plain`, with `counters`, with `probes`, or with its counters `retired`."""
    folder, numbers = tmp_path_factory.mktemp("modules"), itertools.count()

    def load(source, how):
        file = folder / f"m{next(numbers)}.py"
        file.write_bytes(source if isinstance(source, bytes) else textwrap.dedent(source).encode())
        names = {"__name__": "m", "__file__": str(file)}
        exec(compile(file.read_bytes(), file, "exec"), names)
        functions = [value for value in names.values() if hasattr(value, "__code__")]
        tracer = Tracer(str(file).__eq__, otherwise=lambda code: pytest.fail(f"{code} was not rewritten"))
        if how != "plain":
            before = [function.__code__ for function in functions if function.__globals__ is names]
            tracer.install()
            if how == "retired":
                tracer.counters[: tracer.size] = b"\1" * tracer.size
                tracer.note_hits()
                tracer.retire()
            tracer.probe(how == "probes")
            assert not any(function.__code__ is code for function in functions for code in before)
        return names, tracer

    yield load
    linecache.clearcache()
