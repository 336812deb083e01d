import os
import shlex

import pytest

from fuzzloom.cli import main
from fuzzloom.grammar import Grammar
from tests.grammar.examples import first


@pytest.fixture
def generate(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(spec, *arguments):
        (tmp_path / "my spec.fan").write_text(spec)
        return main(["generate", "my spec.fan", "--seed", "1", *arguments])

    return run


def test_it_writes_the_samples_and_counts_them(generate, tmp_path, capsys):
    spec = "<start> ::= 'a' | 'b' | <n>\n<n> ::= '1' | '2'\nwhere int(<n>) < 2"
    assert generate(spec, "-n", "40", "-o", "out", "--suffix", ".txt") == 0
    assert [file.read_bytes() for file in sorted(tmp_path.glob("out/*.txt"))] == first(Grammar(spec), 40)
    assert (
        "3 distinct; 4 of 5 alternatives covered\n  not covered: my spec.fan:2:15" in capsys.readouterr().err
    )


def test_it_replaces_no_file(generate, tmp_path, capsys):
    assert generate("<start> ::= 'a'", "-o", "out") == generate("<start> ::= 'a'", "-o", "out") == 0
    assert generate("<start> ::= 'b'", "-o", "out") == 2
    assert "holds something else" in capsys.readouterr().err
    assert {file.read_bytes() for file in tmp_path.glob("out/*")} == {b"a"}


def test_it_prints_without_a_folder(generate, capfd):
    assert generate("<start> ::= 'a'", "-n", "2") == 0
    assert capfd.readouterr().out == "a\na\n"


def test_a_spec_without_a_start_rule_needs_another_named(generate, capfd):
    assert generate("<word> ::= 'a'") == 2
    assert "no rule for <start>: add one, or name another symbol with --start" in capfd.readouterr().err
    assert generate("<word> ::= 'a'", "-n", "1", "--start", "<word>") == 0
    assert capfd.readouterr().out == "a\n"


@pytest.mark.parametrize("command", ["grep -q yes {}", "grep -q yes"])
def test_it_gives_the_acceptance_rate_and_runs_no_input(generate, tmp_path, capsys, command):
    spec = "<start> ::= ('yes' | 'no') '; touch ran $(touch ran)'"
    accepted = sum(output.startswith(b"yes") for output in first(spec, 10))
    assert generate(spec, "-n", "10", "--check", command) == 0
    assert f"accepts {accepted}0.0% ({accepted} accepted, {10 - accepted} refused)" in capsys.readouterr().err
    assert not (tmp_path / "ran").exists()


def test_a_crash_or_a_hang_is_no_acceptance(generate, capsys):
    crash = shlex.join(["sh", "-c", "kill -KILL $$"])
    assert generate("<start> ::= 'a'", "-n", "1", "--check", crash) == 0
    assert generate("<start> ::= 'a'", "-n", "1", "--check", "sleep 60", "--timeout", "0.1s") == 0
    report = capsys.readouterr().err
    assert "0.0% (1 crashed)" in report
    assert "0.0% (1 timed out)" in report


@pytest.mark.parametrize("command", ["{}", "no-such-decoder {}", "cat {} | wc", "cat '", ""])
def test_a_bad_decoder_is_refused(generate, capsys, command):
    assert generate("<start> ::= 'a'", "--check", command) == 2
    assert "--check" in capsys.readouterr().err


def test_python_needs_its_flag(generate, capsys):
    spec = "import string\n<start> ::= <digit>+ := string.digits"
    assert generate(spec) == 2
    assert "my spec.fan:1:1: Python code needs --allow-python" in capsys.readouterr().err
    assert generate(spec, "--allow-python", "-o", "out") == 0


@pytest.mark.parametrize("make", [os.mkfifo, os.mkdir, lambda file: file.symlink_to("nowhere")])
def test_it_replaces_no_link_and_reads_no_fifo(generate, tmp_path, capsys, make):
    (tmp_path / "out").mkdir()
    make(mine := tmp_path / "out/1-000000")
    before = mine.lstat()
    assert generate("<start> ::= 'a'", "-o", "out") == 2
    assert "holds something else" in capsys.readouterr().err
    assert (mine.lstat().st_ino, list(mine.parent.iterdir())) == (before.st_ino, [mine])
