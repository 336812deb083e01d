"""The report of a run, as report.json holds it. docs/report-json.md describes each field."""

import json
from dataclasses import asdict, dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypeVar

from fuzzloom.errors import FuzzloomError
from fuzzloom.files import refuse_foreign, write_json
from fuzzloom.reports.provenance import Timestamp

T = TypeVar("T")

FORMAT = 1
MAX_REPORT_BYTES = 64 << 20
Status: TypeAlias = Literal["running", "completed", "finding", "stopped", "killed"]
Series: TypeAlias = list[dict[str, float]]


@dataclass
class ReportedFinding:
    signature: str
    kind: str
    pattern: str
    message: str
    known: bool
    path: str
    count: int = 0
    flaky: bool = False
    replay: str | None = None  # why one from an earlier run is still open
    first_seen: Timestamp | None = None  # 0.1.0 did not note it


@dataclass(frozen=True)
class Operands:
    """The two sides of one test, as Python, cut short."""

    value: str
    test: str
    against: str


@dataclass(frozen=True)
class StuckCondition:
    """A condition that ran often and went only one way."""

    file: str
    line: int
    function: str
    source: str
    never: str
    runs: int  # of the sampled ones, at least
    lines_behind: int
    operands: list[Operands]


@dataclass(frozen=True)
class PatternReport:
    """A command has only the first three."""

    weight: float
    runs: int
    seconds: float
    intended_share: float | None = None
    share: float | None = None
    skewed: bool | None = None
    moving_average_ms: float | None = None
    over_budget: int | None = None
    held_back: bool | None = None
    checks: int | None = None
    refused: int | None = None
    refused_share: float | None = None
    corpus_earned: int | None = None
    pool: dict[str, int] | None = None


@dataclass(frozen=True)
class Memory:
    peak_mb: float
    last_mb: float
    quartile_means_mb: list[float]
    growth_mb: float
    leak_suspected: bool


@dataclass(kw_only=True)
class Report:
    """A field that is None does not apply to the run, and is not written."""

    format: int = FORMAT
    fuzzer: str
    status: Status
    iterations: int = 0
    seconds: float = 0.0
    written: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    started: Timestamp | None = None
    commit: str | None = None
    versions: dict[str, str] | None = None
    executions_per_second: float = 0.0
    errors: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    findings: list[ReportedFinding] = field(default_factory=list)
    patterns: dict[str, PatternReport] = field(default_factory=dict)
    entropy: dict[str, Series] = field(default_factory=dict)
    # Of a campaign.
    fixed: list[str] | None = None
    fixed_findings: list[ReportedFinding] | None = None
    # Of a harness.
    trace: str | None = None
    restarts: int | None = None
    lines_reached: int | None = None
    lines_total: int | None = None
    sampled_runs: int | None = None
    stuck: list[StuckCondition] | None = None
    lean_runs: int | None = None
    untraced: list[str] | None = None
    cut_short: int | None = None
    latency_ms: dict[str, float] | None = None
    slowest: list[dict[str, Any]] | None = None
    outliers: dict[str, Any] | None = None
    memory: Memory | None = None
    pools: dict[str, float] | None = None
    gc_collections: int | None = None
    counters: dict[str, int] | None = None
    shares: dict[str, dict[str, float]] | None = None
    parts: dict[str, dict[str, float]] | None = None
    timeline: Series | None = None
    # Of a command.
    steps: int | None = None
    seed: int | None = None
    command: dict[str, Any] | None = None
    sources: dict[str, int] | None = None
    endings: dict[str, int] | None = None
    kept: int | None = None
    exit_code: int | None = None

    @property
    def new_findings(self) -> list[ReportedFinding]:
        """Those that are not accepted, whenever they were first seen."""
        return [finding for finding in self.findings if not finding.known]

    def first_saw(self, finding: ReportedFinding) -> bool:
        """Whether no earlier run had found it."""
        if self.started is None:
            return finding.replay is None
        return (finding.first_seen or "") >= self.started

    @property
    def lines_gained(self) -> int:
        """Those that it reached with new inputs, and not with its seeds and corpus."""
        points = self.timeline or []
        loaded = max((point["lines"] for point in points if not point["corpus_earned"]), default=0)
        return int(points[-1]["lines"] - loaded) if points else 0

    @property
    def idle_seconds(self) -> float:
        """Of this run, after its last new line."""
        points = self.timeline or []
        if not (points and points[-1]["seconds"]):
            return 0.0
        reached = next(point["seconds"] for point in points if point["lines"] >= points[-1]["lines"])
        return self.seconds * (1 - reached / points[-1]["seconds"])  # parallel workers' times add up

    def as_json(self) -> dict[str, Any]:
        plain = asdict(self, dict_factory=lambda pairs: {k: v for k, v in pairs if v is not None})
        # Python 3.11 counts no lines, and says so with a null.
        return plain | {"lines_reached": self.lines_reached} if self.trace else plain

    def save(self, file: Path) -> None:
        check_is_report(file)
        write_json(file, self.as_json())


def check_is_report(file: Path) -> None:
    refuse_foreign(file, b'"fuzzer"')


def read_report(file: Path) -> Report:
    return read_record(file, Report, FORMAT)


def read_record(file: Path, kind: type[T], newest_format: int) -> T:
    import msgspec  # here, so that no harness pays for the import

    try:
        if file.stat().st_size > MAX_REPORT_BYTES:
            raise ValueError(f"it is over {MAX_REPORT_BYTES} bytes")
        plain = json.loads(file.read_bytes())
        if (newer := plain["format"]) > newest_format:
            raise FuzzloomError(f"{file} has format {newer}, newer than this fuzzloom reads: upgrade it")
        return msgspec.convert({"written": ""} | plain, kind)
    except (OSError, ValueError, KeyError, TypeError, RecursionError, msgspec.ValidationError) as error:
        raise FuzzloomError(f"{file} is damaged: {type(error).__name__}: {error}") from None
