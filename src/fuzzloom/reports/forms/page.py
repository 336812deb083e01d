"""The morning's page: one HTML file that fetches nothing. Only its own script, known by its hash, may run."""

import hashlib
import os
from base64 import b64encode
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import get_args
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, TemplateError
from markupsafe import Markup, escape

from fuzzloom.errors import FuzzloomError
from fuzzloom.reports.charts import line_chart, sparkline
from fuzzloom.reports.forms.results import FuzzerResult, State, counted, headline, ranked
from fuzzloom.reports.provenance import Timestamp
from fuzzloom.reports.report import Operands
from fuzzloom.terminal import one_line, printable

_TEMPLATES = Path(__file__).with_name("templates")
_ENTROPY_CHARTS = 4
_RUNS_IN_SPARKLINE = 30
_OVER_TIME = {
    "lines": ("Lines reached", "lines"),
    "corpus_earned": ("Inputs added to the corpus", "inputs"),
    "iterations": ("Inputs run", "inputs"),
    "rss_mb": ("Memory", "MB"),
}
_UNITS = ((86400, "days"), (3600, "h"), (60, "min"))


@cache
def _environment() -> Environment:
    """It keeps the compiled templates, since a campaign writes the page many times."""
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        # Escaping keeps markup out; this does the same for control and direction characters.
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters |= {
        "number": lambda value: f"{value:,.0f}",
        "percent": lambda value: f"{value:.1%}",
        "counted": counted,
        "duration": _duration,
        "lines": lambda lines: escape("\n".join(map(printable, lines))),
        "by_test": _by_test,
        "brief": lambda text: one_line(text, 30),
        "fragment": lambda name: quote(printable(name)),
        "day": lambda time: time[:10],
        "minute": lambda time: f"{time[:16].replace('T', ' ')} UTC",
        "modified": lambda file: f"{datetime.fromtimestamp(file.stat().st_mtime, UTC):%Y-%m-%d}",
    }
    environment.globals |= {"charts": _charts, "trend": _trend}
    return environment


def render_page(results: list[FuzzerResult], folder: Path) -> str:
    """`folder` is where the page will lie. Its links to coverage.py's pages are relative."""
    script = (_TEMPLATES / "page.js").read_text("utf-8")
    runs = [run for result in results if (run := result.run)]
    try:
        findings = {state: ranked(results, state) for state in get_args(State)}
        findings["fixed"].sort(key=lambda finding: finding.fix.time if finding.fix else "~", reverse=True)
        return (
            _environment()
            .get_template("page.html")
            .render(
                results=results,
                findings=findings,
                names={finding.name for group in findings.values() for finding in group},
                headline=headline(results),
                written=datetime.now(UTC).isoformat(),
                starts=sorted(
                    {report.started for result in results for report in result.reports if report.started}
                ),
                reported=max((report.written for result in results for report in result.reports), default=""),
                errors=_by_error(results),
                commits=list(dict.fromkeys(run.commit for run in runs if run.commit)),
                versions=list(dict.fromkeys(item for run in runs for item in run.versions.items())),
                changes=list(dict.fromkeys(change for result in results for change in _changes(result))),
                first_run=_first_run(results),
                library_pages=_library_pages(results),
                link=lambda file: quote(os.fsencode(os.path.relpath(file, folder))),
                script=Markup(script),
                script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
            )
        )
    except (TemplateError, ArithmeticError, KeyError, TypeError, ValueError) as error:
        raise FuzzloomError(
            f"a report.json or history.json holds a value that cannot be shown: {error!r}"
        ) from None


def _by_error(results: list[FuzzerResult]) -> dict[str, list[str]]:
    """The fuzzers that have each text of errors. Those of a campaign that is still running all have one."""
    fuzzers = defaultdict(list)
    for result in results:
        if errors := result.errors:
            fuzzers["\n".join(errors)].append(result.name)
    return fuzzers


def _library_pages(results: list[FuzzerResult]) -> list[Path]:
    folders = {result.coverage_page.parent.parent for result in results if result.coverage_page}
    return sorted(page for folder in folders for page in folder.glob("libraries/*/index.html"))


def _first_run(results: list[FuzzerResult]) -> dict[str, Timestamp]:
    return {result.name: result.history.runs[0].started for result in results if result.history.runs}


def _changes(result: FuzzerResult) -> Iterator[tuple[str, str, str]]:
    """What differs from the run before: its name, and the old and the new value."""
    if (run := result.run) and (earlier := result.earlier_runs):
        old, new = ({"commit": each.commit} | each.versions for each in (earlier[-1], run))
        yield from (
            (name, old[name], now)
            for name, now in new.items()
            if now and old.get(name) not in (None, "", now)
        )


def _by_test(operands: list[Operands]) -> list[tuple[tuple[str, str], list[str]]]:
    values = defaultdict(list)
    for each in operands:
        values[each.test, each.against].append(each.value)
    return list(values.items())


def _duration(seconds: float) -> str:
    size, unit = next((each for each in _UNITS if seconds >= 2 * each[0]), (1, "s"))
    return f"{seconds / size:,.0f} {unit}"


def _trend(result: FuzzerResult) -> Markup:
    shares = [run.share for run in result.history.runs if run.share is not None][-_RUNS_IN_SPARKLINE:]
    return Markup(sparkline(shares) if len(shares) > 1 else "")


def _charts(result: FuzzerResult) -> Iterator[Markup]:
    past = [
        {"start of the run, UTC": datetime.fromisoformat(run.started).timestamp(), "share": 100 * run.share}
        for run in result.history.runs
        if run.share is not None
    ]
    if len(past) > 1:
        title = f"Coverage over {len(past)} runs"
        yield Markup(
            line_chart(title, past, "start of the run, UTC", ["share"], unit="% of lines", across="dates")
        )
    if not (report := result.report):
        return
    timeline = report.timeline or []
    for name, (title, unit) in _OVER_TIME.items():
        if len(timeline) > 1 and any(point[name] for point in timeline):
            yield Markup(line_chart(title, timeline, "seconds", [name], unit=unit))
    curves = sorted(report.entropy.items(), key=lambda item: -len(item[1]))
    for stream, curve in curves[:_ENTROPY_CHARTS]:
        if len(curve) > 1:
            ys = ["input", "output"]
            yield Markup(
                line_chart(f"Entropy: {stream}", curve, "observations", ys, unit="bits", across="logarithmic")
            )
