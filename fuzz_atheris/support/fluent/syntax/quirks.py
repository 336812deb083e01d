"""The known ways in which a parser departs from the Fluent grammar. `reference` can imitate each.

A value is the cause of a finding, so rewording one orphans the known findings that carry it.
"""

from enum import StrEnum


class Quirk(StrEnum):
    # ftllexengine: its dialect, which its docstrings and comments describe. These are never findings.
    ANY_LINE_END = "CR and CRLF become LF before parsing"
    C_ESCAPES = "the escapes of C for newline and tab are accepted"
    NON_SCALAR_ESCAPE = "an escape that is no Unicode scalar value is refused"
    ANY_SELECTOR = "a message or a term's value is accepted as a selector"
    JUNK_TAKES_BLANK_LINES = "indented junk takes the blank lines above it"
    # Rules of validation, which the specification's valid.md lets a parser skip. Never findings either.
    FUNCTION_CASE = "a function name may have lower case"
    TERM_ATTRIBUTE = "a term's attribute is accepted as a placeable"
    # ftllexengine: valid source is misread.
    TRAILING_SPACES = "trailing spaces stay in a pattern"
    EMPTY_LINES = "empty lines inside a pattern are lost"
    SPACE_LINES = "a line of spaces counts as text"
    FIRST_INDENT = "the first indent is taken for the common indent"
    FLUSH_PLACEABLE = "an unindented placeable does not continue a pattern"
    KEY_IN_TEXT = "brackets in a variant's text are taken for a key"
    CALL_ON_NEXT_LINE = "a line break before call arguments is refused"
    # ftllexengine: invalid source is accepted.
    COMMENT_WITHOUT_SPACE = "a comment needs no space after its sign"
    STRAY_BRACE = "a closing brace is accepted as text"
    EMPTY_VALUE = "an attribute or variant needs no value"
    ONE_LINE_SELECT = "variants need no lines of their own"
    TRAILING_DOT = "a message reference may end in a dot"
    MISSING_COMMA = "arguments need no comma"
    DOTTED_ARGUMENT = "an argument's name may have an attribute"
    # ftllexengine: recovery from an error.
    SHORT_COMMENT_JUNK = "the junk of a broken comment stops before its line end"
    JUNK_BEFORE_COMMENT = "a broken comment is put before the comment above it"
    HALF_ATTRIBUTE = "an entry survives an error in the middle of an attribute"
    # Both.
    BROKEN_LINE = "a broken placeable on a later line spoils the lines above"
    # fluent.syntax.
    TRAILING_CR = "a lone CR is trimmed from the end of a pattern"
    COMMENT_AT_END = "an empty comment line at the end of the source is junk"
    CRLF_COMMENT = "an empty comment line that ends in CRLF splits the comment"
    BROKEN_ATTRIBUTE = "a broken attribute spoils its entry"
    LONG_JUNK = "junk runs past a line that could start an entry"
    OLD_ENTRY_STARTS = "junk ends at a comment or section of Syntax 0.4"


FLUENT_SYNTAX_QUIRKS = frozenset(
    {
        Quirk.BROKEN_LINE,
        Quirk.TRAILING_CR,
        Quirk.COMMENT_AT_END,
        Quirk.CRLF_COMMENT,
        Quirk.BROKEN_ATTRIBUTE,
        Quirk.LONG_JUNK,
        Quirk.OLD_ENTRY_STARTS,
    }
)
FTLLEXENGINE_DIALECT = frozenset(
    {
        Quirk.ANY_LINE_END,
        Quirk.C_ESCAPES,
        Quirk.NON_SCALAR_ESCAPE,
        Quirk.ANY_SELECTOR,
        Quirk.JUNK_TAKES_BLANK_LINES,
        Quirk.FUNCTION_CASE,
        Quirk.TERM_ATTRIBUTE,
    }
)
FTLLEXENGINE_QUIRKS = frozenset(Quirk) - FLUENT_SYNTAX_QUIRKS - FTLLEXENGINE_DIALECT | {Quirk.BROKEN_LINE}
