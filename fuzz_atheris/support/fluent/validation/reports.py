"""Holding a validation result's printed report to the result."""

import re

from ftllexengine.diagnostics import ValidationError, ValidationResult, ValidationWarning

from fuzz_common import Case

_SANITISED_LENGTH = 100


def check_report(case: Case, result: ValidationResult) -> None:
    options = {"sanitize": case.boolean(), "redact_content": case.boolean()}
    warnings = () if case.boolean() else result.warnings
    report = result.format(**options, include_warnings=warnings is result.warnings)
    verdict, *rest = report.split("\n")
    lines = [line.removeprefix("  ") for line in rest if line.startswith("  ")]
    errors, notes = len(result.errors), len(result.annotations)
    totals = [errors + notes, errors, notes, len(result.warnings)]
    if result.is_valid:
        totals = [len(warnings)] if warnings else []
    complete = (
        ("passed" in verdict) == result.is_valid
        and list(map(int, re.findall(r"\d+", verdict))) == totals
        and len(lines) == errors + notes + len(warnings)
    )
    if not case.check(complete, "a report has the verdict and a line for each diagnostic", report=report):
        return
    for note, line in zip(result.annotations, lines[errors:], strict=False):
        parts = [
            f"[{note.code}]",
            note.message[:_SANITISED_LENGTH],
            *(repr(v) for _, v in note.arguments or ()),
        ]
        _check_line(case, "annotation", line, parts)
    quoting: list[tuple[ValidationError | ValidationWarning, str | None]] = []
    quoting += [(error, error.content) for error in result.errors]
    quoting += [(warning, warning.context) for warning in warnings]
    for (each, quoted), line in zip(quoting, lines[:errors] + lines[errors + notes :], strict=True):
        place = f" at line {each.line}, column {each.column}" if each.line else ""
        parts = [f"[{each.code.name}]{place}: {each.message}", repr(_shown(quoted or "", **options))]
        _check_line(case, type(each).__name__, line, [*parts, each.format(**options)])


def _shown(quoted: str, sanitize: bool, redact_content: bool) -> str:
    if sanitize and redact_content:
        return "[content redacted]"
    return quoted[:_SANITISED_LENGTH] + "..." if sanitize and len(quoted) > _SANITISED_LENGTH else quoted


def _check_line(case: Case, kind: str, line: str, parts: list[str]) -> None:
    missing = [part for part in parts if part not in line]
    case.check(not missing, "a report shows as much as was asked", kind, line=line, missing=missing)
