"""Extracting messages from Python and JavaScript that was written around them."""

import json
import operator
import tempfile
from io import BytesIO
from pathlib import Path
from typing import Any
from unittest.mock import Mock

from babel import support
from babel.messages import extract

from fuzz_atheris.support.catalogs import sources
from fuzz_common import Case, explain

_FILES = ("a.py", "b.js", "c.txt", "src/a.py", "src/b.js", "src/deep/a.py", "_own/a.py", ".git/a.py")
# Each pattern, and the files that it matches.
_GLOBS = {"**.py": "0356", "*.py": "0", "**.js": "14", "src/*.??": "34", "./src/**": "345", "**/deep/*": "5"}


def extracted_messages(case: Case) -> None:
    """Each call gives its line, message, comment and context. What only looks like a call gives nothing."""
    language, strip, end = case.choice(("python", "javascript")), case.boolean(), case.choice(("\n", "\r\n"))
    head, encoding = case.choice(sources.HEADS[language])
    calls = case.many(1, 3, sources.call, language, encoding)
    source = (head + "".join(each.source for each in calls)).replace("\n", end)
    options = {"parse_template_string": True} | ({"encoding": encoding} if language != "python" else {})
    file = BytesIO(source.encode(encoding))
    got = list(extract.extract(language, file, extract.DEFAULT_KEYWORDS, ["NOTE:"], options, strip))
    cause = explain(got, lambda quirks: sources.messages(head, calls, strip, end, quirks), language)
    case.check(not cause, "each message is extracted", cause, source=source, actual=json.dumps(got))


def extracted_folder(case: Case) -> None:
    """A file is read by the method of the first pattern that it matches, unless its folder is left out."""
    methods = {"python": "#", "javascript": "/", "ignore": ""}
    mapping = [(case.choice(tuple(_GLOBS)), case.choice(tuple(methods))) for _ in case.times(1, 3)]
    expected, hidden = [], (".", "_", *["src/deep"] * (("./src/**", "ignore") in mapping))
    with tempfile.TemporaryDirectory(prefix="fuzzloom-") as folder:
        for number, name in enumerate(_FILES):
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text("1 // _('#')\n1 # _('/')\n")  # each language sees one call
            method = next((method for glob, method in mapping if str(number) in _GLOBS[glob]), "ignore")
            expected += [(name, methods[method])] * (method != "ignore" and not name.startswith(hidden))
        got = [(name, message) for name, _, message, *_ in extract.extract_from_dir(folder, mapping)]
    case.equal(sorted(got), sorted(expected), "each message is extracted", "folder", mapping=mapping)


def lazy_text(case: Case, value: str, other: str) -> None:
    """A lazy string acts as its value, and asks for that once if it may keep it."""
    cache, source = case.boolean(), Mock(return_value=value)
    lazy: Any = support.LazyProxy(source, enable_cache=cache)
    uses: list[Any] = [len, str, bool, list, lambda x: (x[1:], 2 * x, x * 2, other + x, other in x)]
    binary = [getattr(operator, name) for name in ("add", "lt", "le", "eq", "ne", "gt", "ge")]
    got, due = ([use(x) for use in uses] + [use(x, other) for use in binary] for x in (lazy, value))
    case.equal((got, source.call_count == 1), (due, cache), "a lazy string acts as its value")
