import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzzloom.reports.history import MAX_FIXES, MAX_RUNS, Fix, History, Run, merged, read_history
from fuzzloom.reports.report import ReportedFinding, read_report
from fuzzloom.reports.writer import ReportWriter
from tests.reports.folders import night, report_of, save

# As the first release with a history wrote it. It must open in every later one.
FORMAT_1 = """{"format": 1, "runs": [
  {"started": "2030-01-01T02:00:00.000000+00:00", "status": "completed", "seconds": 100, "iterations": 1000,
   "new": 0, "open": 0, "lines_reached": 50, "lines_total": 200, "new_lines": 10, "idle_seconds": 90.0,
   "last_new_line": "2030-01-01T02:00:00.000000+00:00", "commit": "commit1", "versions": {"lib": "1.1"}}],
 "fixes": {"bug": {"time": "2030-01-01T02:00:00.000000+00:00", "commit": "commit1", "kind": "crash",
   "pattern": "parse", "message": "SIGSEGV", "returned": null}}}"""


def test_the_format_is_pinned(tmp_path):
    fixed = ReportedFinding("bug", "crash", "parse", "SIGSEGV", False, "")
    save(tmp_path / "new", report := report_of(1, fixed_findings=[fixed]))
    assert json.loads((tmp_path / "new/history.json").read_bytes()) == json.loads(FORMAT_1)
    (tmp_path / "history.json").write_bytes(b"\xef\xbb\xbf" + FORMAT_1.replace("\n", "\r\n").encode())
    assert read_history(tmp_path) == History().with_report(report)


def test_the_time_since_the_last_new_line_runs_on_across_runs():
    history, killed = History(), {"status": "running", "lines_total": None}
    reports = [
        report_of(1, 50),
        report_of(2, 50),
        report_of(3, 48, **killed),
        report_of(4, 55),
        report_of(5, 30, lines_total=150),  # the code has changed, and the corpus reaches all 30
        report_of(6, 35, lines_total=150),
    ]
    for report in reports:
        history = history.with_report(report)
    assert [(run.new_lines, run.idle_seconds, int(run.last_new_line[8:10])) for run in history.runs] == [
        (10, 90, 1),
        (0, 190, 1),
        (0, 290, 1),
        (5, 90, 4),
        (0, 190, 4),
        (5, 99, 6),
    ]


def runs_at(hours):
    start = datetime(2030, 1, 1, tzinfo=UTC)
    times = ((start + timedelta(hours=hour)).isoformat(timespec="microseconds") for hour in hours)
    return [Run(started=time, status="completed") for time in times]


def test_it_is_bounded_and_a_busy_day_pushes_out_no_night():
    nights, trials = runs_at(range(0, 365 * 24, 24)), runs_at(365 * 24 + n / 100 for n in range(1000))
    fixes = {str(n): Fix(time=run.started) for n, run in enumerate(nights + trials)}
    history = merged([History(runs=nights + trials, fixes=fixes)])
    assert (len(history.runs), len(history.fixes)) == (MAX_RUNS, MAX_FIXES)
    assert (history.runs[:365], history.runs[-100:]) == (nights, trials[-100:])


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.tuples(st.integers(1, 5), st.booleans())), max_size=3))
def test_merging_loses_no_run_and_prefers_its_ending(shards):
    histories = [
        History(
            runs=[Run(started=night(day), status="completed" if ended else "running") for day, ended in runs]
        )
        for runs in shards
    ]
    together, pairs = merged(histories), {pair for runs in shards for pair in runs}
    assert together == merged(histories[::-1]) == merged([together, *histories])
    assert [(run.started, run.status == "completed") for run in together.runs] == [
        (night(day), (day, True) in pairs) for day in sorted({day for day, _ in pairs})
    ]


def test_a_write_that_is_cut_off_leaves_the_old_history(tmp_path, monkeypatch):
    save(tmp_path, report_of(1))
    before, write = read_history(tmp_path), Path.write_bytes

    def die_midway(path, content):
        write(path, content[:20])
        raise KeyboardInterrupt

    monkeypatch.setattr(Path, "write_bytes", die_midway)
    with pytest.raises(KeyboardInterrupt):
        save(tmp_path, report_of(2))
    assert read_history(tmp_path) == before


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("my notes", "is damaged"),
        ('{"format": 2}', "upgrade it"),
        ('{"format": 1, "runs": [{"started": "yesterday", "status": "completed"}]}', "is not a time"),
    ],
)
def test_a_history_that_cannot_be_read_is_kept_and_named(tmp_path, content, cause):
    (tmp_path / "history.json").write_text(content)
    ReportWriter(tmp_path).save(report_of(1), tmp_path / "report.json", [], tmp_path)
    assert cause in read_report(tmp_path / "report.json").warnings[0]
    assert (tmp_path / "history.json").read_text() == content
