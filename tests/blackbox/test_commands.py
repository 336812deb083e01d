import json
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import psutil
import pytest

from fuzzloom.blackbox.running.command import HEAD_BYTES, TAIL_BYTES
from fuzzloom.findings import recorder
from fuzzloom.findings.accepted.known import accept
from fuzzloom.findings.folder import read_finding
from fuzzloom.findings.trust import layout_for


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


def is_gone(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(int(pid)).status() == psutil.STATUS_ZOMBIE
    return True


@pytest.mark.parametrize("command", [["cat"], ["cat", "@@"], ["dd", "if=@@", "status=none"]])
def test_the_input_reaches_the_command(blackbox, command):
    run = blackbox("--", *command, n=10)
    assert (run.code, run.report["status"], run.report["iterations"]) == (0, "completed", 10)
    assert all(step["input"] == step["result"] for step in run.steps)
    assert len(run.steps) == run.report["steps"]
    assert run.report == json.loads(Path("out/report.json").read_bytes())


def test_mutation_finds_a_crash_and_keeps_its_smallest_input(blackbox):
    run = blackbox("-m", "delete_char", sh='grep -q h "$0" || kill -SEGV $$', n=40)
    assert (run.code, run.messages) == (77, ["sh: SIGSEGV"])
    crashing = [step["input"] for step in run.steps if step["ending"] == "SIGSEGV"]
    assert run.report["findings"][0]["count"] == len(crashing) > 1
    finding = read_finding(run.folder)
    assert len(finding.input) == min(len(cell.replace("\\n", "n")) - len("b''") for cell in crashing)
    assert finding.meta["verified"]


def test_one_finding_for_each_error_with_signals_and_hangs_first(blackbox):
    script = """read word < "$0"; case $word in
        bad*) echo "$0:${#word}: error: unknown word $word" >&2; exit 1;;
        odd) echo "error: too odd" >&2; exit 1;;
        no) exit 3;; slow) sleep 60;; boom) kill -ABRT $$;; esac"""
    run = blackbox("--ok-exit", 3, "-t", 2, sh=script, seeds=["bad", "badly", "odd", "no", "slow", "boom"])
    assert [finding["kind"] for finding in run.report["findings"]] == ["crash", "timeout", *["exception"] * 2]
    assert len(list(Path("crashes").iterdir())) == 4


def test_errors_past_the_cap_are_counted_and_hide_no_crash(blackbox, monkeypatch):
    monkeypatch.setattr(recorder, "MAX_CAUSES", 2)
    script = 'grep -q z "$0" && kill -SEGV $$; tr a-y b-z < "$0"; exit 1'
    run = blackbox("--oracles", "none", sh=script, seeds=["cc", "dd", "ee", "z"])
    assert [finding["kind"] for finding in run.report["findings"]] == ["crash", "exception", "exception"]
    assert "1 more inputs were not stored" in run.report["warnings"][0]


def test_a_known_finding_is_counted_and_fails_no_run(blackbox):
    finding = read_finding(blackbox(sh="kill -SEGV $$").folder)
    accept(finding, layout_for(finding), {"reason": "reported"})
    run = blackbox(sh="kill -SEGV $$")
    assert (run.code, run.report["findings"][0]["known"]) == (0, True)


def test_a_failure_that_does_not_come_again_is_flaky(blackbox):
    run = blackbox(sh="test -e mark || { touch mark; kill -SEGV $$; }")
    assert run.report["findings"][0]["flaky"]
    assert read_finding(run.folder).meta["flaky"]


@pytest.mark.parametrize(("then", "kinds"), [("wait", ["timeout"]), ("exit", [])])
def test_no_process_of_the_group_is_left(blackbox, then, kinds):
    run = blackbox("-t", 1 if kinds else 30, sh=f"sleep 100 & echo $! >> pids; {then}")
    assert [finding["kind"] for finding in run.report["findings"]] == kinds
    assert eventually(lambda: all(map(is_gone, Path("pids").read_text().split())))


def test_memory_is_limited(blackbox):
    hog = "import time; held = b'x' * (80 << 20); time.sleep(60)"
    run = blackbox("--rss-limit-mb", 50, "--", "sh", "-c", '"$0" -S -c "$1"; true', sys.executable, hog)
    assert run.messages == ["sh: out of memory"]


def test_output_is_capped_and_keeps_its_end(blackbox):
    run = blackbox(sh="seq 200000; echo 'error: at last'; exit 1")
    printed = (run.folder / "stdout.txt").read_text()
    assert len(printed) < HEAD_BYTES + TAIL_BYTES + 100
    assert printed.startswith("1\n2\n")
    assert run.messages == ["sh: exit 1 (error: at last)"]


def test_jobs_run_side_by_side(blackbox):
    meet = 'touch "here-$(cat "$0")"; until [ -e here-a -a -e here-b -a -e here-c ]; do sleep 0.05; done'
    assert blackbox("--jobs", 3, "-t", 20, sh=meet, seeds="abc").code == 0


def test_the_users_files_stay(blackbox):
    mine = [Path(name) for name in ("out/mine", "out/corpus/mine", "crashes/mine")]
    for file in mine:
        file.parent.mkdir(exist_ok=True)
        file.write_text("mine")
    for _ in range(2):
        assert blackbox(sh='rm "$0"; exit 1', n=2).code == 77
    assert [file.read_text() for file in (*mine, Path("seeds/000.txt"))] == ["mine"] * 3 + ["hello\n"]


def test_a_report_of_the_users_is_not_replaced(blackbox):
    Path("out").mkdir()
    Path("out/report.json").write_text("[1]")
    run = blackbox(sh="true")
    assert (run.code, Path("out/report.json").read_text()) == (2, "[1]")
    assert "would be replaced" in run.err


def test_hostile_bytes_stay_text(blackbox):
    seeds = ["=1+1", "x;=2,=3\t@4", "\x1b[2J</text><script>", b"\xff\r\n-5"]
    run = blackbox(sh='cat "$0"; exit 1 # </text><script>\x1b', seeds=seeds)
    assert "\x1b" not in run.err
    cells = [cell for step in run.steps for cell in step.values()]
    assert all(cell[0].isalnum() and not set(cell) & set(";,\t\r\n") for cell in cells)
    plot = ElementTree.parse("out/entropy.svg")
    assert (len(plot.findall("{*}polyline")), plot.findall(".//{*}script")) == (2, [])


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        (["--", "no-such-program"], "'no-such-program' was not found"),
        (["--", "seeds/000.txt"], "make it executable"),
        ([], "name what to fuzz"),
        (["--executor", "nope"], "triangle_executor"),
        (["--executor", "triangle", "--executor-args", "-x"], "takes no --executor-args"),
        (["--executor", "triangle", "--", "cat"], "not both"),
        (["--executor-args", "'cat"], "cannot split"),
        (["-m", "nope", "--", "cat"], "bit_flip"),
        (["-g", "nope", "--", "cat"], "h3_encode_generator"),
        (["--observers", "nope", "--", "cat"], "entropy_observer"),
        (["--oracles", "nope", "--", "cat"], "entropy_oracle"),
        (["--ignore", "(", "--", "cat"], "not a regular expression"),
        (["--suffix", ".c;x", "--", "cat"], "not a file suffix"),
        (["-i", "nowhere", "--", "cat"], "no file or folder of seeds at nowhere"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(blackbox, flags, words):
    run = blackbox(*flags)
    assert (run.code, words in run.err) == (2, True)
    assert [path.name for path in Path().iterdir()] == ["seeds"]


@pytest.mark.parametrize(("seeds", "words"), [([], "no seed in seeds"), ([bytes(2 << 20)], "is larger than")])
def test_seeds_that_cannot_be_used(blackbox, seeds, words):
    assert words in blackbox(sh="true", seeds=seeds).err


@pytest.mark.parametrize(("name", "value"), [("ENTROPY_WINDOW_SIZE", "0"), ("EPSILON_SIZE", "nan")])
def test_a_bad_setting_is_named(blackbox, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    assert f"{name} must be" in blackbox(sh="true").err


def test_a_stopped_run_is_reported_and_leaves_no_process(tmp_path):
    (tmp_path / "seed").write_text("x")
    script = "sleep 100 & echo $! > draft; mv draft pid; wait"
    command = [
        sys.executable,
        "-m",
        "fuzzloom",
        "blackbox",
        "-i",
        "seed",
        "-o",
        "out",
        "--",
        "sh",
        "-c",
        script,
    ]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        started = eventually((tmp_path / "pid").exists)
        process.send_signal(signal.SIGTERM)
    assert (started, process.returncode) == (True, 128 + signal.SIGTERM)
    assert json.loads((tmp_path / "out/report.json").read_bytes())["status"] == "stopped"
    assert eventually(lambda: is_gone((tmp_path / "pid").read_text()))
