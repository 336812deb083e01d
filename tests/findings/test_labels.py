"""What `accept` says of a finding: a verdict, its state upstream, and the bug that it is a symptom of."""

import json
import shutil
from pathlib import Path

import pytest

from fuzzloom.cli import main
from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.accepted.bugs import accepted_findings, by_bug
from fuzzloom.findings.folder import read_finding
from tests.project import meta_of

LABELS = ("reason", "verdict", "upstream", "upstream_state", "symptom_of")
LINK = "https://example.org/toy/issues/7#note_(2)"


@pytest.fixture(autouse=True)
def _new_findings(project, monkeypatch):
    monkeypatch.chdir(project.root)
    monkeypatch.setattr("fuzzloom.cli.accept.InterpreterTask", lambda *_: ())
    for fuzzer, signature in ("toy", "a"), ("toy", "b"), ("toy", "c"), ("other", "a"), ("other", "d"):
        project.harness("", fuzzer)
        meta = {"format": 2, "fuzzer": fuzzer, "signature": signature, "harness": f"fuzz_{fuzzer}.py"}
        meta |= {"pattern": "p", "kind": "exception", "message": "m"}
        project.write(f"new/{fuzzer}/{signature}/meta.json", json.dumps(meta))
        project.write(f"new/{fuzzer}/{signature}/input", "x")


def accept(*arguments):
    try:
        return main(["accept", *map(str, arguments)])
    except SystemExit as exit:
        return exit.code


def labels(name):
    return {key: value for key, value in meta_of(Path("known", name)).items() if key in LABELS}


def bugs():
    found = by_bug(accepted_findings([Path("known")]))
    return sorted([finding.name for finding in findings] for findings in found.values())


def test_labels_can_be_given_later_and_what_is_left_out_stays():
    assert accept("new/toy/a", "--reason", " why ") == 0
    assert labels("toy/a") == {"reason": "why"}
    Path("known/toy/a/snippet.py").write_text("mine")
    assert accept("known/toy/a", "--verdict", "serious", "--upstream", LINK) == 0
    assert accept("new/toy/a", "--upstream-state", "open") == 0
    expected = {"reason": "why", "verdict": "serious", "upstream_state": "open"}
    assert labels("toy/a") == expected | {"upstream": LINK}
    assert accept("known/toy/a", "--upstream", "") == 0
    assert labels("toy/a") == expected
    assert Path("known/toy/a/snippet.py").read_text() == "mine"


def test_labelling_a_known_finding_leaves_the_baseline_alone(monkeypatch):
    updates = []
    monkeypatch.setattr("fuzzloom.cli.accept.InterpreterTask", lambda *task: updates.append(task) or ())
    accept("new/toy/a", "--reason", "why")
    accept("known/toy/a", "--verdict", "minor")
    assert len(updates) == 1


def test_a_finding_of_format_1_takes_a_verdict(project):
    shutil.copytree(Path(__file__).with_name("format_1"), project.root, dirs_exist_ok=True)
    folder = Path("known/toy/timeout-hang-ff54f43267")
    before = meta_of(folder)
    assert accept(folder, "--verdict", "intended") == 0
    assert meta_of(folder) == before | {"verdict": "intended"}


@pytest.mark.parametrize("bug", ["known/other/d", "known/other/d/", "new/other/d", "other/d", "d"])
def test_a_symptom_names_its_bug_and_takes_its_reason(bug):
    accept("new/other/d", "--reason", "why", "--verdict", "serious")
    assert accept("new/toy/a", "--symptom-of", bug) == 0
    assert labels("toy/a") == {"reason": "why", "symptom_of": "other/d"}


def test_bugs_are_joined_and_parted():
    accept("new/toy", "--reason", "why", "--verdict", "minor")
    accept("known/toy/a", "--symptom-of", "b")
    accept("known/toy/b", "--symptom-of", "c")
    assert bugs() == [["toy/c", "toy/a", "toy/b"]]
    assert "verdict" not in labels("toy/b")
    accept("known/toy/b", "--verdict", "serious")
    assert bugs() == [["toy/b", "toy/a"], ["toy/c"]]
    shutil.rmtree("known/toy/b")
    assert bugs() == [["toy/a"], ["toy/c"]]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["new/toy"], "needs a reason"),
        (["known/toy/a", "--reason", " "], "needs a reason"),
        (["known/toy/a", "--reason", "x" * 10_001], "up to 10,000 characters"),
        (["known/toy/a", "--verdict", "grave"], "serious"),
        (["known/toy/b", "--verdict", "minor", "--symptom-of", "a"], "not allowed with"),
        (["known/toy/b", "--symptom-of", "nothing"], "no accepted finding"),
        (["known/toy/b", "--symptom-of", ""], "no accepted finding"),
        (["known/toy/b", "--symptom-of", "new/toy/c"], "no accepted finding"),
        (["known/toy/a", "--symptom-of", "a"], "circle: toy/a -> toy/a"),
        (["new/toy/c", "known/toy/a", "--symptom-of", "b"], "circle: toy/a -> toy/b -> toy/a"),
        *[
            (["known/toy/a", "--upstream", link], "http or https URL")
            for link in (
                "javascript:a()",
                "a.org/7",
                "https://",
                "https://a/ b",
                "http://a/<b>",
                "http://a/\x1b",
            )
        ],
    ],
)
def test_a_bad_value_is_refused_and_nothing_is_written(arguments, words, capsys):
    accept("new/toy/a", "--reason", "why")
    accept("new/toy/b", "--symptom-of", "a")
    before = {file: file.read_bytes() for file in Path("known").rglob("meta.json")}
    assert accept(*arguments) == 2
    errors = capsys.readouterr().err
    assert words in errors
    assert "\x1b" not in errors
    assert {file: file.read_bytes() for file in Path("known").rglob("meta.json")} == before


@pytest.mark.parametrize("field", [{"verdict": "grave"}, {"upstream": "javascript:a()"}, {"symptom_of": 1}])
def test_a_bad_stored_label_is_named(field):
    folder = Path("new/toy/a")
    (folder / "meta.json").write_text(json.dumps(meta_of(folder) | field))
    with pytest.raises(FuzzloomError, match=f'field "{next(iter(field))}"'):
        read_finding(folder)
