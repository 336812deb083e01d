"""An accepted finding excuses what its own input does today, and nothing else."""

import json
import shutil
from pathlib import Path

import pytest

from tests.project import meta_of

OLD_PROJECT = Path(__file__).with_name("format_1")
ECHO = """
@fuzzer.pattern(raw=True)
def echo(case):
    result = toylib.work(case.data)
    case.check(result == case.data, "data comes back", expected=case.data, actual=result, at=object())
"""
RAISES = """
def scan(d): return d[99] if d == b"bug" else d
def other(d): return d
def work(d): return other(scan(d))
"""
WRONG = 'def work(d): return b"wrong" if d == b"bug" else d'
HANGS = """
import time
def scan(d):
    while d == b"bug": pass
    return d
def work(d): return scan(d)
"""


def accept_in(project, library):
    project.library(library)
    project.harness(ECHO)
    project.seeds(b"bug", b"fine")
    project.fuzz("-runs=0", "-timeout=1")
    assert project.cli("accept", project.output() / "findings", "--reason", "as documented").returncode == 0
    shutil.rmtree(project.output())


def news(project, *arguments):
    done = project.fuzz("-runs=0", "-timeout=1", *arguments)
    found = [finding["message"] for finding in project.report()["findings"] if not finding["known"]]
    assert bool(done.returncode) == bool(found), done.stderr
    return found


@pytest.mark.parametrize("library", [RAISES, WRONG, HANGS], ids=["exception", "wrong answer", "hang"])
def test_it_stays_accepted_through_a_rename_and_a_formatter(project, library):
    accept_in(project, library)
    project.library("\n\n" + library.replace("scan", "_read").replace("[99]", "[ 99 ]").replace('"', "'"))
    assert news(project) == []
    assert [finding["known"] for finding in project.report()["findings"]] == [True]
    assert "STILL FAILS" in project.cli("replay", "known").stdout


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        (WRONG, WRONG.replace("wrong", "worse"), "data comes back"),
        (RAISES, RAISES.replace("d[99]", "d[98]"), "d[98]"),
        (RAISES, RAISES.replace("scan", "@").replace("other", "scan").replace("@", "other"), ":other"),
        ("def work(d): return d == b'bug' and {}[KEY] or d\nKEY = 1", "KEY = 2", "): 2"),
        (HANGS, HANGS.replace('while d == b"bug": pass', 'if d == b"bug": time.sleep(0.4); 1 / 0'), "Zero"),
    ],
    ids=["another answer", "another expression", "another function", "another message", "late"],
)
def test_its_own_input_failing_in_another_way_is_news(project, before, after, words):
    accept_in(project, before)
    (project.root / "seeds/toy/0").unlink()
    project.library(after if "def" in after else f"{before}\n{after}")
    (message,) = news(project)
    assert words in message
    assert project.run("-m", "pytest", "-k", "known").returncode == 1
    project.cli("accept", project.output() / "findings", "--reason", "as documented")
    assert news(project) == []


@pytest.mark.parametrize("library", [RAISES, WRONG, HANGS], ids=["exception", "wrong answer", "hang"])
def test_a_seed_that_used_to_pass_is_news_under_a_known_signature(project, library):
    library = library.replace('d == b"bug"', "d in BAD")
    accept_in(project, f"{library}\nBAD = [b'bug']")
    project.library(f"{library}\nBAD = [b'bug', b'fine', b'but this one never passed']")
    project.write("seeds/toy/newer", b"but this one never passed")
    (message,) = news(project, "--keep-going")
    assert message.startswith("this input used to pass")
    (folder,) = project.findings()
    assert (folder / "input").read_bytes() == b"fine"
    if "while" not in library:
        assert "2 failed" in project.run("-m", "pytest").stdout
        project.cli("accept", folder, "--reason", "as documented")
        assert news(project) == []


def test_so_is_one_that_passed_only_after_the_finding_was_accepted(project):
    accept_in(project, RAISES)
    project.write("corpus/toy/later", b"later")
    assert news(project) == []
    project.library(RAISES.replace('== b"bug"', 'in (b"bug", b"later")'))
    assert len(news(project)) == 1


@pytest.mark.parametrize("library", [RAISES, WRONG, HANGS], ids=["exception", "wrong answer", "hang"])
def test_a_fixed_finding_excuses_nothing(project, library):
    accept_in(project, library)
    project.library(library.replace("bug", "new"))
    project.write("seeds/toy/newer", b"new")
    assert len(news(project)) == 1


def test_a_known_hang_is_still_known_when_a_busy_machine_is_slow_to_reach_it(project):
    accept_in(project, HANGS)
    project.library(
        HANGS.replace("def work(d): return", "def work(d): time.sleep(1.2 * (d == b'bug')); return")
    )
    (project.root / "seeds/toy").rename(project.root / "unused")
    assert news(project, "-timeout=3") == []


def test_a_slow_seed_in_the_loop_of_a_known_hang_runs_to_its_end(project):
    library = """
        import time
        def work(d):
            end = time.monotonic() + {b"bug": 1e9, b"slow": 0.5}.get(d[:4], 0)
            while time.monotonic() < end: pass
            return 1 / 0 if d.startswith(b"slow") else d
    """
    accept_in(project, library)
    project.write("seeds/toy/last", b"slow, and longer than the others")
    assert ["ZeroDivisionError" in message for message in news(project)] == [True]


def test_a_flaky_finding_can_be_accepted(project):
    library = """
        import traceback
        def work(d):
            under_libfuzzer = any(step.name == "_test_one" for step in traceback.extract_stack())
            return b"wrong" if d == b"bug" and under_libfuzzer else d
    """
    accept_in(project, library)
    assert meta_of(next(project.root.glob("known/toy/*")))["flaky"]
    assert news(project) == []


@pytest.fixture
def old(project):
    """A project as release 0.1.0 left it. Stored files must open in every later release: do not edit it."""
    shutil.copytree(OLD_PROJECT, project.root, dirs_exist_ok=True)
    for file in project.root.glob("*.txt"):
        file.rename(file.with_suffix(".py"))
    (project.root / "output").rename(project.output().parent)
    return project


def test_what_format_1_accepted_stays_accepted(old):
    assert {meta_of(folder)["format"] for folder in old.root.glob("known/*/*")} == {1}
    assert old.cli("report").stdout.startswith("0 new findings")
    assert old.cli("replay", "known/toy", "--brief").stdout.count("STILL FAILS") == 8
    assert news(old, "--keep-going") == []
    assert len({finding["path"] for finding in old.report()["findings"]}) == 8
    old.library(
        (old.root / "toylib.py").read_text().replace("def _", "def renamed_").replace(" _", " renamed_")
    )
    assert news(old, "--keep-going") == []
    command = "blackbox", "-i", "words", "-n", "0", "--", "sh", "tool.sh", "@@"
    assert old.cli(*command).returncode == 0
    assert len(json.loads((old.output("blackbox-sh") / "report.json").read_bytes())["findings"]) == 2


def test_what_format_1_merged_is_told_apart_now(old):
    old.write("seeds/toy/second", b"second key")
    assert ["height" in message for message in news(old, "--keep-going")] == [True]
    old.write("words/c", "divide")
    assert old.cli("blackbox", "-i", "words", "-n", "0", "--", "sh", "tool.sh", "@@").returncode == 77


def test_a_command_has_a_baseline_too(project):
    project.write("words/a", "bug")
    project.write("words/b", "fine")
    project.write("tool.sh", 'grep -q bug "$1" && { echo "error: broken" >&2; exit 3; }; true')
    command = "blackbox", "-i", "words", "-n", "0", "--", "sh", "tool.sh", "@@"
    assert project.cli(*command).returncode == 77
    project.cli("accept", project.output("blackbox-sh"), "--reason", "as documented")
    shutil.rmtree(project.output().parent)
    assert project.cli(*command).returncode == 0
    project.write("tool.sh", 'echo "error: broken" >&2; exit 3')
    assert "this input used to pass" in project.cli(*command).stderr


def test_a_blow_up_under_a_low_limit_did_not_use_to_pass(project):
    project.library("def work(d): return b'x' * (300 << 20) and d if d == b'bug' else d")
    project.harness(ECHO)
    project.seeds(b"bug")
    assert project.fuzz("-runs=0", "-rss_limit_mb=150").returncode == 71
    project.cli("accept", project.output(), "--reason", "as documented")
    assert (project.root / "known/toy.baseline").read_text().endswith(" fail\n")
