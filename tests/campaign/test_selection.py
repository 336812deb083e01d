import pytest

from fuzzloom.campaign.selection import without
from fuzzloom.campaign.settings import load_settings
from fuzzloom.errors import FuzzloomError
from fuzzloom.project.discovery import harness_paths
from tests.project import PATTERNS


@pytest.fixture
def left(project, monkeypatch):
    for name in "slow_a", "slow_b":
        project.harness(PATTERNS, name)
    project.write("more/fuzz_inner.py", (project.root / "fuzz_toy.py").read_bytes())
    monkeypatch.chdir(project.root)

    def left(**given):
        settings = load_settings(given)
        return sorted(path.stem[5:] for path in without(harness_paths(settings.fuzzers), settings.exclude))

    return left


def test_names_files_folders_and_patterns_are_excluded(left):
    assert left(exclude=["slow_*"]) == ["inner", "toy"]
    assert left(exclude=["toy", "./fuzz_slow_a.py", "more"]) == ["slow_b"]
    assert left(fuzzers=["toy"], exclude=["slow_a"]) == ["toy"]


def test_the_setting_gives_way_to_the_command_line(project, left):
    project.write("pyproject.toml", '[tool.fuzzloom]\nexclude = ["more", "slow_*"]')
    assert (left(), left(fuzzers=["slow_a"])) == (["toy"], ["slow_a"])
    assert left(exclude=["toy"]) == ["inner", "slow_a", "slow_b"]


def test_a_mistake_is_refused(left, monkeypatch):
    monkeypatch.setattr("fuzzloom.project.discovery.describe", lambda paths: [])  # it loads each harness
    with pytest.raises(FuzzloomError, match=r"cannot exclude: tyo .* The names: .*toy"):
        left(exclude=["tyo"])
    with pytest.raises(FuzzloomError, match="leaves no fuzzer"):
        left(exclude=["*"])
