"""The morning's page: one HTML file with no script and nothing to fetch."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, TemplateError

from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.display import finding_lines, next_steps
from fuzzloom.project.outputs import Account
from fuzzloom.reports.charts import HEIGHT, WIDTH, Chart, chart
from fuzzloom.reports.report import Report
from fuzzloom.terminal import printable

_ENTROPY_CHARTS = 4


def _charts(report: Report) -> Iterator[Chart | None]:
    timeline = report.get("timeline", [])
    yield chart("Lines reached", timeline, "seconds", ["lines"])
    yield chart("Corpus entries earned", timeline, "seconds", ["corpus_earned"])
    yield chart("Executions", timeline, "seconds", ["iterations"])
    yield chart("Memory, MB", timeline, "seconds", ["rss_mb"])
    curves = sorted(report.get("entropy", {}).items(), key=lambda item: -len(item[1]))
    for stream, curve in curves[:_ENTROPY_CHARTS]:
        yield chart(f"Entropy, bits: {stream}", curve, "observations", ["input", "output"], logarithmic=True)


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
            charts=lambda report: filter(None, _charts(report)),
            finding_lines=finding_lines,
            next_steps=next_steps,
            written=f"{datetime.now(UTC):%Y-%m-%d %H:%M} UTC",
            width=WIDTH,
            height=HEIGHT,
        )
    except (TemplateError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise FuzzloomError(f"a report.json holds a value that cannot be shown: {error!r}") from None
