from pathlib import Path

import pytest

from fuzzloom.findings.folder import read_finding

RANDOM = "od -An -N8 -tu8 /dev/urandom"


def replay(fuzzloom, run, script):
    return fuzzloom("replay", run.folder, "--", "sh", "-c", script, "@@").code


def test_nondeterminism_of_one_input_comes_with_both_results(blackbox, fuzzloom):
    script = f'if grep -q b "$0"; then {RANDOM}; fi'
    run = blackbox(sh=script, seeds="abc")
    assert run.messages == ["sh: nondeterminism"]
    finding = read_finding(run.folder)
    assert (finding.history, finding.input, finding.meta["verified"]) == ((b"b",), b"b", True)
    assert finding.evidence["earlier_result.txt"] != finding.evidence["result.txt"]
    assert (replay(fuzzloom, run, script), replay(fuzzloom, run, "echo 4")) == (1, 0)


def test_information_loss_comes_with_both_inputs(blackbox, fuzzloom):
    script = 'tr A-Z a-z < "$0"'
    assert blackbox(sh=script, seeds=["Ab", "c", "ab"]).code == 0
    run = blackbox("--lossless", sh=script, seeds=["Ab", "c", "ab"])
    assert run.messages == ["sh: information loss"]
    finding = read_finding(run.folder)
    assert (finding.history, finding.input) == ((b"Ab",), b"ab")
    assert (replay(fuzzloom, run, script), replay(fuzzloom, run, 'cat "$0"')) == (1, 0)


def test_what_looks_like_noise_is_not_lost_information(blackbox):
    assert blackbox("--lossless", "--", "cat", seeds=["5 ms", "6 ms"]).code == 0


def test_collapse_comes_with_the_inputs_that_led_to_it(blackbox, fuzzloom):
    script = 'read x < "$0"; [ "$x" = jam ] && : > stuck; [ -e stuck ] && x=stuck; echo "$x"'
    run = blackbox(sh=script, seeds=["a", "jam", *map(str, range(20))])
    assert run.messages == ["sh: collapse"]
    assert b"jam" in read_finding(run.folder).history
    assert replay(fuzzloom, run, script) == 2  # the state outlives the process
    Path("stuck").unlink()
    assert replay(fuzzloom, run, script) == 1


@pytest.mark.parametrize(
    "script",
    [
        "true",
        'echo "$0"; echo "$0" | cksum',
        'name=$(mktemp); echo "$name: ${name##*/}"; rm "$name"',
        'echo "done in 0.$$s, pid $$, at 0x7ffe0000$$"; date +%FT%T.%N',
        "test -e cache || { echo filling the cache; : > cache; }",
        'test -e "$0.out" && echo exists; : > "$0.out"',
        'echo same; echo "noise $$" >&2',
    ],
)
def test_a_healthy_command_raises_no_alarm(blackbox, script):
    run = blackbox("--jobs", 2, sh=script, n=15)
    assert run.messages == []
    assert run.report["sources"]["rerun"] >= 2


def test_other_noise_can_be_ignored(blackbox):
    assert blackbox(sh="echo ticket $$").messages == ["sh: nondeterminism"]
    assert blackbox("--ignore", r"ticket \d+", sh="echo ticket $$").messages == []
    assert blackbox("--oracles", "none", sh="echo ticket $$").messages == []


def test_the_triangles_timing_is_no_alarm_and_no_entropy(blackbox):
    mutators = "add_one", "sub_one", "equilateral", "isosceles"
    run = blackbox("--executor", "triangle_executor", "-m", *mutators, seeds=["5 4 3"], n=2000)
    assert run.messages == []
    assert run.report["entropy"]["triangle"][-1]["distinct_outputs"] == run.report["kept"] == 6


@pytest.mark.parametrize(
    ("observer", "size"), [("entropy_sliding_window_observer", 8), ("entropy_observer", 0)]
)
def test_the_observers_window(blackbox, monkeypatch, observer, size):
    monkeypatch.setenv("ENTROPY_WINDOW_SIZE", "8")
    steps = blackbox("--executor", "triangle", "--observers", observer, seeds=["5 4 3"], n=30).steps
    assert int(steps[-1]["window"]) == (size or len(steps))
