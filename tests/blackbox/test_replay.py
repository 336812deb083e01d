import io
import json
import sys
from pathlib import Path

import pytest

CRASH = "touch ran; kill -SEGV $$ # \x1b[2J\nhidden"


@pytest.fixture
def folder(blackbox):
    found = blackbox(sh=CRASH).folder
    Path("ran").unlink()
    return found


def edit_command(folder, **changes):
    meta = json.loads((folder / "meta.json").read_bytes())
    meta["command"] |= changes
    (folder / "meta.json").write_text(json.dumps(meta))


def answer(monkeypatch, text, terminal=True):
    monkeypatch.setattr(sys, "stdin", io.StringIO(text))
    for stream in (sys.stdin, sys.stdout):
        monkeypatch.setattr(stream, "isatty", lambda: terminal)


@pytest.mark.parametrize(("text", "terminal"), [("y\n", False), ("\n", True), ("", True), ("no\n", True)])
def test_a_stored_command_is_shown_and_not_run(fuzzloom, folder, monkeypatch, text, terminal):
    answer(monkeypatch, text, terminal)
    run = fuzzloom("replay", folder)
    assert (run.code, Path("ran").exists()) == (2, False)
    assert "kill -SEGV $$ # \\x1b[2J\\nhidden" in run.out


def test_a_confirmed_command_runs_in_its_folder(fuzzloom, folder, monkeypatch):
    mark = Path("ran").absolute()
    monkeypatch.chdir("seeds")
    answer(monkeypatch, "y\n")
    assert (fuzzloom("replay", folder).code, mark.exists()) == (1, True)


def test_a_command_too_long_to_read_cannot_be_confirmed(fuzzloom, folder, monkeypatch):
    edit_command(folder, argv=["sh", "-c", " " * 2000 + "touch ran"])
    answer(monkeypatch, "y\n")
    assert (fuzzloom("replay", folder).code, Path("ran").exists()) == (2, False)


@pytest.mark.parametrize(
    ("command", "code"),
    [(["sh", "-c", "kill -SEGV $$"], 1), (["cat", "--", "@@"], 0), (["nope"], 2), (["sh", "-c", "nope"], 2)],
)
def test_a_given_command_runs_in_place_of_the_stored_one(fuzzloom, folder, command, code):
    assert (fuzzloom("replay", folder, "--brief", "--", *command).code, Path("ran").exists()) == (code, False)


def test_fuzz3s_replay_runs_only_its_own_command_line(blackbox, folder):
    before = sorted(Path().rglob("*"))
    assert blackbox("--replay", 1, sh="kill -SEGV $$").out.endswith("2 failing, 0 passing, 0 undecided\n")
    assert blackbox("-r", 1, "--", "cat").code == 0
    assert sorted(Path().rglob("*")) == before


@pytest.mark.parametrize(
    "change",
    [
        {"argv": "sh"},
        {"argv": []},
        {"argv": ["\0"]},
        {"suffix": "/../x"},
        {"ignore": ["("]},
        {"ok_exit": None},
    ],
)
def test_a_damaged_command_cannot_be_told(fuzzloom, folder, change):
    edit_command(folder, **change)
    assert fuzzloom("replay", folder).code == fuzzloom("replay", folder, "--", "true").code == 2


def test_a_python_executor_needs_no_confirmation(blackbox, fuzzloom):
    found = blackbox("--executor", "triangle", seeds=["1 2"]).folder
    assert fuzzloom("replay", found).code == 1
    assert "none of these does" in fuzzloom("replay", found, "--", "true").err
    (found / "input").write_text("1 2 3")
    assert fuzzloom("replay", found).code == 0


def test_a_finding_shrinks_under_the_command_that_is_given(blackbox, fuzzloom):
    script = 'grep -q boom "$0" && { echo "error: it broke" >&2; exit 3; }; true'
    folder = blackbox(sh=script, seeds=["there is a boom in here"]).folder
    assert (fuzzloom("minimize", folder).code, len((folder / "input").read_bytes())) == (2, 23)
    assert fuzzloom("minimize", folder, "--", "sh", "-c", script, "@@").code == 0
    assert (folder / "input").read_bytes() == b"boom"
