"""The morning's page: one HTML file with no script and nothing to fetch."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, TemplateError
from markupsafe import Markup

from fuzzloom.errors import FuzzloomError
from fuzzloom.reports.account import Account
from fuzzloom.reports.charts import line_chart
from fuzzloom.reports.report import Report
from fuzzloom.terminal import printable

_ENTROPY_CHARTS = 4
_OVER_TIME = {
    "Lines reached": "lines",
    "Corpus entries earned": "corpus_earned",
    "Executions": "iterations",
    "Memory, MB": "rss_mb",
}


def _charts(report: Report) -> Iterator[Markup]:
    timeline = report.timeline or []
    for title, name in _OVER_TIME.items():
        if len(timeline) > 1 and any(point[name] for point in timeline):
            yield Markup(line_chart(title, timeline, "seconds", [name]))
    curves = sorted(report.entropy.items(), key=lambda item: -len(item[1]))
    for stream, curve in curves[:_ENTROPY_CHARTS]:
        if len(curve) > 1:
            title = f"Entropy, bits: {stream}"
            yield Markup(line_chart(title, curve, "observations", ["input", "output"], logarithmic=True))


def render_page(accounts: list[Account]) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        # Escaping keeps markup out; this does the same for control and direction characters.
        finalize=lambda value: printable(value) if type(value) is str else value,
    )
    environment.filters["number"] = lambda value: f"{value:,.0f}"
    environment.filters["percent"] = lambda value: f"{value:.1%}"
    try:
        return environment.get_template("page.html").render(
            accounts=accounts,
            charts=_charts,
            written=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
        )
    except (TemplateError, ArithmeticError, KeyError, TypeError, ValueError) as error:
        raise FuzzloomError(f"a report.json holds a value that cannot be shown: {error!r}") from None
