import subprocess
from importlib.metadata import version

from fuzzloom.reports.provenance import commit_of, versions_of


def test_versions_are_those_of_the_distributions_that_hold_the_packages():
    versions = versions_of(["_pytest.config", "markupsafe", "json", "no_such_package"])
    assert set(versions) - {"atheris", "MarkupSafe", "markupsafe"} == {"python", "fuzzloom", "pytest"}
    assert all(version(name) == release for name, release in versions.items() if name != "python")
    assert "markupsafe" in map(str.lower, versions)


def test_the_commit_says_whether_files_have_changed_since(tmp_path):
    def git(*words):
        command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", *words]
        return subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stdout

    uncached = commit_of.__wrapped__
    assert uncached(tmp_path / "absent") == ""
    (tmp_path / "file").write_text("one")
    for words in ["init"], ["add", "file"], ["commit", "-m", "first"], ["tag", "-a", "v1", "-m", "v1"]:
        git(*words)
    assert uncached(tmp_path) == (commit := git("rev-parse", "HEAD")[:12])
    (tmp_path / "file").write_text("another")
    assert uncached(tmp_path) == f"{commit}-dirty"
