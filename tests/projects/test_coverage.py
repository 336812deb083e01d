import pytest

from fuzzloom.errors import FuzzloomError
from fuzzloom.project import coverage

HARNESS = """
from fuzz_common import Fuzzer, instrument
with instrument("space.pack.{0}"):
    from space.pack import {0}
fuzzer = Fuzzer("{0}")
@fuzzer.pattern()
def only(case): {0}.work()
"""


def test_a_library_adds_up_its_fuzzers_and_counts_files_that_none_imports(project):
    project.write(
        "pyproject.toml",
        """
        [tool.fuzzloom.coverage]
        omit = ["*/cli.py"]
        exclude_lines = ['^def main']
        """,
    )
    for name in "__init__", "cli", "unused":
        project.write(f"space/pack/{name}.py", "x = 1\n")
    for name in "left", "right":
        project.write(f"space/pack/{name}.py", "def work():\n    return 1\ndef main():\n    return 2\n")
        project.write(f"fuzz_{name}.py", HARNESS.format(name))
        project.write(f"seeds/{name}/one", b"x")
    rows = [line.split()[:3] for line in project.cli("coverage", "left", "right").stdout.splitlines()]
    assert (rows[1], rows[-1]) == (["100.0%", "-", "left,"], ["83.3%", "-", "space.pack,"])
    assert (project.output().parent / "coverage/libraries/space.pack/index.html").exists()


def test_a_listed_library_stands_for_the_package_around_it():
    scope = coverage.Scope(libraries=("json.decoder",))
    assert scope.libraries_of("json") == scope.libraries_of("json.decoder") == ["json.decoder"]
    assert scope.libraries_of("email.mime.text") == ["email"]
    with pytest.raises(FuzzloomError, match=r"libraries: No module named 'json\.absent'"):
        scope.sources("json.absent")


@pytest.mark.parametrize("line", ["omit = 'a.py'", "skip = []", "omit = ["])
def test_a_mistake_in_the_table_is_named(line, tmp_path, monkeypatch):
    (tmp_path / "pyproject.toml").write_text(f"[tool.fuzzloom.coverage]\n{line}\n")
    monkeypatch.setattr(coverage, "started_in", lambda: tmp_path)
    with pytest.raises(FuzzloomError, match="lists of strings: libraries, omit, exclude_lines"):
        coverage.load_scope()
