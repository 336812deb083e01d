"""Checks of how ftllexengine turns an offset into a line and a column, and shows it."""

from ftllexengine.syntax import Cursor, ParseError, position
from ftllexengine.syntax.cursor import LineOffsetCache

from fuzz_common import Case, attempt


def check_positions(case: Case, source: str, offset: int, context: int) -> None:
    *above, before = source[:offset].split("\n")
    line, column, cursor = len(above), len(before), Cursor(source, offset)
    lines = source.split("\n")
    error = ParseError("oops", cursor)
    numbers = range(max(0, line - context), min(len(lines), line + context + 1))
    shown = [f"{number + 1:4} | {lines[number]}" for number in numbers]
    shown.insert(numbers.index(line) + 1, " " * (len("   1 | ") + column) + "^")
    answers = {
        "line_offset": (line, position.line_offset(source, offset)),
        "column_offset": (column, position.column_offset(source, offset)),
        "format_position": (f"{line}:{column}", position.format_position(source, offset)),
        "from one": (f"{line + 1}:{column + 1}", position.format_position(source, offset, zero_based=False)),
        "Cursor": ((line + 1, column + 1), cursor.compute_line_col()),
        "LineOffsetCache": ((line + 1, column + 1), LineOffsetCache(source).get_line_col(offset)),
        "ParseError": (
            "\n".join([f"{line + 1}:{column + 1}: oops", "", *shown]),
            error.format_with_context(context),
        ),
    }
    for name, (expected, actual) in answers.items():
        evidence = {"source": source, "offset": offset, "expected": expected, "actual": actual}
        case.check(expected == actual, "an offset has one line and column", name, **evidence)

    # For these two, a final line feed starts no line.
    lines = lines if lines[-1] else lines[:-1]
    expected_excerpt = _excerpt(lines, line, column, context)
    content = attempt(lambda: position.get_line_content(source, line + 1, zero_based=False), ValueError)
    excerpt = (
        content if isinstance(content, str) else None,
        position.get_error_context(source, offset, context),
    )
    is_known = excerpt == _excerpt(source.splitlines(), line, column, context)
    case.check(
        excerpt == expected_excerpt,
        "an excerpt shows the line of the offset",
        "lines are split where only Python splits them" if is_known else None,
        source=source,
        expected=expected_excerpt,
        actual=excerpt,
    )


def _excerpt(lines: list[str], line: int, column: int, context: int) -> tuple[str | None, str]:
    """The line, if there is one, and the lines around it with a caret under the column."""
    own = lines[line] if line < len(lines) else None
    above, below = lines[max(0, line - context) : line], lines[line + 1 : line + context + 1]
    return own, "\n".join([*above, own or "", " " * column + "^", *below])
