import subprocess
import zipfile
from pathlib import Path

import pytest

from fuzzloom.cli import main
from fuzzloom.engine.dictionary import dictionary_from
from fuzzloom.project.ossfuzz.recipe import files_of, recipe_for

ROOT = Path(__file__).parents[2]


def git(folder, *arguments):
    subprocess.run(["git", *arguments], cwd=folder, check=True, capture_output=True)


def test_this_repositorys_files_are_what_the_command_writes():
    files = files_of(recipe_for(ROOT, [], ".", ["suite"], "", ""))
    ours = {path: content for path, content in files.items() if not path.startswith("oss-fuzz/")}
    assert len(ours) == 7
    assert {path: (ROOT / path).read_bytes() for path in ours} == ours


def test_both_sets_are_written_and_no_file_is_replaced(project, monkeypatch, capsys):
    project.write("pyproject.toml", '\ufeff[project]\r\nname = "My.Lib"\r\n')
    project.write("setup.py", "setup(ext_modules=[])")
    top = project.root.parent
    git(top, "init")
    git(top, "remote", "add", "origin", "https://me:secret@example.org/me/lib.git")
    (mine := top / ".github/workflows/fuzz-batch.yml").parent.mkdir(parents=True)
    mine.write_text("mine")
    monkeypatch.chdir(project.root)
    assert main(["integrate", "toy", "--extra", "test", "--contact", "me@example.org"]) == 0
    assert (mine.read_text(), capsys.readouterr().out.count("which differs")) == ("mine", 1)
    assert (top / "oss-fuzz/my-lib/project.yaml").read_text().splitlines() == [
        "language: python",
        'homepage: "https://example.org/me/lib"',
        'main_repo: "https://example.org/me/lib.git"',
        'primary_contact: "me@example.org"',
        "fuzzing_engines: [libfuzzer]",
        "sanitizers: [address, undefined]",
    ]
    (wheel,) = top.glob(".clusterfuzzlite/*.whl")
    assert {"fuzz_common.py", "fuzzloom/api.py"} <= set(zipfile.ZipFile(wheel).namelist())
    script = (top / ".clusterfuzzlite/build.sh").read_text()
    for step in (
        "cd 'my project'",
        f"install ../.clusterfuzzlite/{wheel.name}",
        "'.[test]'",
        '"$OUT" ./fuzz_toy.py',
    ):
        assert step in script
    assert "upload-build: true" in (top / ".github/workflows/fuzz-build.yml").read_text()


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--repo", "x; reboot"], "--repo takes"),
        (["--contact", "me"], "email"),
        (["--extra", "x"], "no extra"),
    ],
)
def test_a_mistake_writes_nothing(project, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(project.root)
    assert (main(["integrate", *arguments]), cause in capsys.readouterr().err) == (2, True)
    assert not (project.root / ".clusterfuzzlite").exists()


def test_the_build_of_a_hypothesis_test_installs_hypothesis(tmp_path):
    (tests := tmp_path / "test_it.py").write_text("@given(integers())\ndef test_it(n): pass")
    script = files_of(recipe_for(tmp_path, [tests], "kit", [], "", ""))[".clusterfuzzlite/build.sh"]
    assert b"install kit pyinstaller hypothesis\n" in script


@pytest.mark.parametrize("remote", ["git@example.org:me/lib", "ssh://git@example.org:22/me/lib"])
def test_oss_fuzz_clones_over_https(tmp_path, remote):
    assert recipe_for(tmp_path, [], "", [], remote, "").repository == "https://example.org/me/lib"


def test_a_dictionary_has_no_byte_that_libfuzzer_refuses(tmp_path):
    (tmp_path / "dict").write_bytes('word="é\x01\\x41"\n'.encode())
    assert dictionary_from([tmp_path / "dict"]) == b'word="\\xc3\\xa9\\x01\\x41"\n'
