"""How likely a finding is to matter, for the order in which findings are listed."""

import re
from collections.abc import Iterable

from fuzzloom.reports.report import ReportedFinding

# The first row that matches "KIND MESSAGE" gives the rank.
_RANKS = (
    (0, r"invariant (.*: )?fuzzed text does not reach"),
    (1, r"crash "),
    (6, r"invariant (.*: )?the result fits its annotation"),
    (2, r"(invariant|entropy) "),
    (
        3,
        r"exception (.*: )?(IndexError|KeyError|UnboundLocalError|NameError|ZeroDivisionError|StopIteration)",
    ),
    (4, r"timeout "),
    # These often come of an argument that no caller would pass.
    (7, r"memory |exception (.*: )?(RecursionError|OverflowError|MemoryError|UnicodeEncodeError)"),
)
_OTHER = 5


def importance(kind: str, message: str) -> int:
    """Smaller comes first: injection, crashes, wrong answers, slips of logic, hangs, and then the rest."""
    return next((rank for rank, form in _RANKS if re.match(form, f"{kind} {message}")), _OTHER)


def by_importance(findings: Iterable[ReportedFinding]) -> list[ReportedFinding]:
    return sorted(findings, key=lambda finding: importance(finding.kind, finding.message))
