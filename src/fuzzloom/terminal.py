"""Showing hostile text to a person."""

import sys


def printable(text: str) -> str:
    """Escape all that a terminal could obey or hide. Newlines stay."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() or c == "\n" else c.encode("unicode_escape").decode() for c in text)


def one_line(text: str, width: int = 200) -> str:
    """A printable excerpt that cannot pass for a line of our own output."""
    excerpt = printable(text[:width]).replace("\n", "\\n")
    return excerpt + "..." if len(text) > width else excerpt


def say(text: str) -> None:
    """Write to stderr in one piece, since parallel workers share it."""
    sys.stderr.write(printable(text) + "\n")
    sys.stderr.flush()
