import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.project import Project

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _state_folder(tmp_path_factory):
    """Running a harness leaves a record in the user's home."""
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
