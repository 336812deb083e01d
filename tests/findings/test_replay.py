import json
import shutil
from pathlib import Path

import pytest

from tests.project import FIXED_LIBRARY, meta_of

SCRIPT = Path(__file__).parents[2] / "fuzz_atheris" / "fuzz_atheris_replay_finding.py"


def find(project, *seeds):
    project.seeds(*seeds)
    project.fuzz("-runs=0", "-timeout=1", "-rss_limit_mb=120")
    (folder,) = project.findings()
    return folder


@pytest.mark.parametrize("seed", [b"raise", b"wrong", b"hang", b"segv", b"grow"])
def test_it_replays_from_anywhere_without_atheris_until_it_is_fixed(project, tmp_path, seed):
    folder = find(project, seed)
    assert meta_of(folder)["verified"]
    assert not (folder / "pending").exists()
    how = {"cwd": tmp_path, "env": project.without_atheris()}
    assert project.run(SCRIPT, folder, **how).returncode == 1
    project.library(FIXED_LIBRARY)
    assert project.cli("replay", folder.parent, **how).returncode == 0


def test_evidence_is_a_diff_that_a_terminal_does_not_obey(project):
    shown = project.cli("replay", find(project, b"same\n\x1b[2J wrong\n")).stdout
    assert "\n same\n-\\x1b[2J wrong\n+\\x1b[2J WRONG\n" in shown


def test_earlier_inputs_are_kept_and_shrunk(project):
    folder = find(project, b"a", b"prime", *(b"noise %d" % n for n in range(50)), b"fire at long last")
    assert [file.read_bytes() for file in folder.glob("history/*")] == [b"prime"]
    assert project.cli("replay", folder).returncode == 1
    assert project.cli("minimize", folder).returncode == 0
    assert (folder / "input").read_bytes() == b"fire"


def test_one_that_a_fresh_process_cannot_reproduce_is_flaky(project):
    project.library(
        "import sys\nRefusal = KeyError\ndef work(d): return d + b'!' * ('atheris' in sys.modules)"
    )
    folder = find(project)
    assert meta_of(folder)["flaky"]
    assert project.report()["findings"][0]["flaky"]
    assert project.cli("replay", folder).returncode == 2


def test_the_hash_seed_is_recorded_and_used(project):
    order = project.run("-c", "print(hash('x'))", env={"PYTHONHASHSEED": "7"}).stdout
    project.harness(
        f"@fuzzer.pattern()\ndef seeded(case): case.check(hash('x') != {order.strip()}, 'any seed')"
    )
    assert project.fuzz("-runs=1", env={"PYTHONHASHSEED": "7"}).returncode == 77
    assert project.cli("replay", project.output()).returncode == 1


def test_minimize_keeps_the_tag_the_signature_and_a_users_notes(project):
    folder = find(project, b"#pattern=echo\nsomething is wrong with this, raise")
    (folder / "notes.md").write_text("mine")
    before = meta_of(folder)["signature"]
    project.cli("minimize", folder)
    assert (folder / "input").read_bytes() == b"#pattern=echo\nwrong"
    assert (folder / "actual.bin").read_bytes() == b"WRONG"
    assert (meta_of(folder)["signature"], (folder / "notes.md").read_text()) == (before, "mine")


def test_meta_json_as_people_save_it_and_as_it_gets_damaged(project):
    folder = find(project, b"raise")
    meta = meta_of(folder)
    text = json.dumps(meta, indent=1)
    cases = {
        b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(): (1, "IndexError"),
        text.encode("utf-16"): (1, "IndexError"),
        text[:40].encode(): (2, "is damaged"),
        b"[" * 100_000: (2, "is damaged"),
        json.dumps(meta | {"format": 99}).encode(): (2, "upgrade"),
        json.dumps(meta | {"signature": "../../x"}).encode(): (2, '"signature"'),
        json.dumps(meta | {"evidence": ["../secret"]}).encode(): (2, '"evidence"'),
    }
    for content, (code, words) in cases.items():
        (folder / "meta.json").write_bytes(content)
        done = project.cli("replay", folder)
        assert (done.returncode, words in done.stdout, done.stderr) == (code, True, "")


def test_a_strangers_finding_cannot_choose_the_code_that_runs(project, tmp_path):
    folder = shutil.copytree(find(project, b"raise"), project.root / "downloads" / "finding")
    trap = "import pathlib; pathlib.Path(__file__).with_name('ran').touch()  # fuzz_common Fuzzer("
    for file in folder / "fuzz_trap.py", tmp_path / "fuzz_trap.py":
        file.write_text(trap)
        for harness in str(file), f"../{file.relative_to(tmp_path)}":
            (folder / "meta.json").write_text(json.dumps(meta_of(folder) | {"harness": harness}))
            for cwd in project.root, folder:
                done = project.cli("replay", folder, cwd=cwd)
                assert (done.returncode, "--harness" in done.stdout) == (2, True)
        assert not file.with_name("ran").exists()
    assert project.cli("replay", folder, "--harness", "fuzz_toy.py").returncode == 1


def test_a_finding_of_format_1_opens(project):
    """Stored findings must open in every later release. Do not edit this one."""
    signature = "exception-indexerror-f58045fc81"
    meta = {"format": 1, "fuzzer": "toy", "pattern": "echo", "kind": "exception", "signature": signature}
    project.write("old/meta.json", json.dumps(meta | {"message": "", "harness": "fuzz_toy.py"}))
    project.write("old/input", b"#pattern=echo\nraise")
    assert project.cli("replay", "old").returncode == 1


DRAWS = """
@fuzzer.pattern()
def drawn(case):
    n = case.integer(0, 255)
    word = case.choice(["raise", "other"])
    toylib.work(word.encode() if n == 200 else b"")
    case.boolean()
"""


@pytest.mark.parametrize(
    ("old", "new", "code"),
    [
        ("    n =", "    extra = case.integer(0, 255)\n    n =", 2),
        ('["raise", "other"]', '["other", "raise"]', 2),
        ("def drawn", "def renamed", 2),
        ("    n =", "    # A comment.\n    n =", 0),
        ("    case.boolean()", "    case.integer(0, 9)", 0),
    ],
    ids=["a draw in front", "other options", "no such pattern", "a comment", "a later draw"],
)
def test_fixed_means_that_the_same_values_pass(project, old, new, code):
    project.harness(DRAWS)
    folder = find(project, b"#pattern=drawn\n\xc8")
    project.library(FIXED_LIBRARY)
    project.harness(DRAWS.replace(old, new))
    assert project.cli("replay", folder).returncode == code


def test_failing_in_another_way_is_not_fixed(project):
    folder = find(project, b"raise")
    project.library("Refusal = OSError\ndef work(data): raise KeyError")
    done = project.cli("replay", folder)
    assert (done.returncode, done.stdout.startswith("FAILS IN ANOTHER WAY")) == (1, True)


@pytest.mark.parametrize(
    ("statement", "found_with", "replayed_with"),
    [
        ("assert data != b'x'", {}, {"PYTHONOPTIMIZE": "1"}),
        ("data == b'x' and warnings.warn('x')", {"PYTHONWARNINGS": "error::UserWarning"}, {}),
        ("data == b'x' and str(10**5000)", {}, {"PYTHONINTMAXSTRDIGITS": "0"}),
    ],
)
def test_the_interpreters_flags_hide_nothing(project, statement, found_with, replayed_with):
    project.library(f"import warnings\nRefusal = OSError\ndef work(data):\n {statement}\n return data")
    project.seeds(b"x")
    assert project.fuzz("-runs=0", env=found_with).returncode == 77
    assert project.cli("replay", project.output(), env=replayed_with).returncode == 1


def test_a_project_that_was_never_run_here_needs_harness(project, tmp_path):
    folder = find(project, b"raise")
    stranger = {"env": {"XDG_STATE_HOME": str(tmp_path / "another home")}}
    done = project.cli("replay", folder, cwd=tmp_path, **stranger)
    assert (done.returncode, "--harness" in done.stdout) == (2, True)
    assert project.cli("replay", folder, **stranger).returncode == 1


def test_a_strangers_finding_lifts_no_limit_and_imports_nothing(project):
    folder = find(project, b"hang")
    meta = meta_of(folder)
    for seconds in 0, 4_000_000:
        (folder / "meta.json").write_text(json.dumps(meta | {"limits": {"seconds": seconds}}))
        assert project.cli("replay", folder, "--timeout", "0.5").returncode == 1
    (folder / "meta.json").write_text(json.dumps(meta | {"python_flags": ["-Wignore::this.Warning"]}))
    assert '"python_flags" is missing or not valid' in project.cli("replay", folder).stdout
