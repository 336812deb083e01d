"""Breaking a line of source at its brackets, as a formatter would."""

import re

WIDTH = 88
_STEP = "    "
_PIECES = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[][(){}]|, | \| """)


def _outermost(text: str) -> list[re.Match[str]]:
    """Its outermost brackets, and the separators that stand outside all brackets."""
    found, depth = [], 0
    for piece in _PIECES.finditer(text):
        depth -= piece[0] in ")]}"
        if not depth and piece[0][0] not in "'\"":
            found.append(piece)
        depth += piece[0] in "([{"
    return found


def _split(text: str, separator: str) -> list[str]:
    cuts = [piece for piece in _outermost(text) if piece[0] == separator]
    ends = zip([0, *(cut.end() for cut in cuts)], [*(cut.start() for cut in cuts), len(text)], strict=True)
    return [text[start:end] for start, end in ends]


def wrapped(line: str) -> list[str]:
    text = line.lstrip()
    indent = line[: len(line) - len(text)]
    if len(line) <= WIDTH or text.startswith(("#", '"""')):
        return [line]
    name, colon, kind = text.partition(": ")
    if colon and name.isidentifier() and len(options := _split(kind.removesuffix(","), " | ")) > 1:
        rows = [f"{indent}{_STEP}{'| ' * bool(n)}{option}" for n, option in enumerate(options)]
        return [
            f"{indent}{name}: (",
            *(row for each in rows for row in wrapped(each)),
            f"{indent}){',' * text.endswith(',')}",
        ]
    if len(options := _split(text, " | ")) > 1 and not colon and "=" not in options[0]:
        return [row for n, option in enumerate(options) for row in wrapped(indent + "| " * bool(n) + option)]
    brackets = [piece for piece in _outermost(text) if piece[0] in "([{}])"]
    pairs = [
        (a.end(), b.start())
        for a, b in zip(brackets[::2], brackets[1::2], strict=True)
        if a.end() < b.start()
    ]
    if not pairs:
        return [line]
    start, end = (
        pairs[0]
        if text.startswith(("def ", "async def "))
        else max(pairs, key=lambda pair: pair[1] - pair[0])
    )
    items = _split(text[start:end], ", ")
    is_subscript = len(items) == 1 and text[start - 1] == "["  # a comma would make it a tuple
    rows = items if is_subscript else [f"{item}," for item in items]
    inner = [row for each in rows for row in wrapped(f"{indent}{_STEP}{each}")]
    return [indent + text[:start], *inner, indent + text[end:]]
