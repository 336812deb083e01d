"""What a docstring or a name says of a parameter that has no annotation."""

import builtins
import datetime
import decimal
import io
import re
from collections.abc import Mapping

from fuzzloom.scaffold import kinds
from fuzzloom.scaffold.kinds import ANY, BOOL, BYTES, COUNT, FLOAT, INDEX, INT, STR, Kind

_WORDS = {
    **dict.fromkeys(("str", "string", "unicode", "text", "basestring"), STR),
    **dict.fromkeys(("int", "integer"), INT),
    **dict.fromkeys(("bool", "boolean"), BOOL),
    **dict.fromkeys(("float", "number", "numeric"), FLOAT),
    **dict.fromkeys(("bytes", "bytestring"), BYTES),
    "decimal": Kind(decimal.Decimal),
    **{name: Kind(getattr(datetime, name)) for name in ("date", "datetime", "time", "timedelta")},
}
_HOLDER = re.compile(r"\b(?:list|sequence|iterable|tuple|set)\b(?:\W*of\b|\[)?(.*)", re.IGNORECASE)
_CONTENT = re.compile(r".*(text|html|xml|ur[li]|path|file(name)?|header|body|content|data|query|title|value)")
FEATURES = r"(.*_)?(rules|plugins|extensions|extras|features)"
_HELD = "key|k|value|val|v|item|element|elem"
_LIST = Kind(list, (ANY,))
# The first row whose expression matches the whole of a name.
_NAMED = (
    (
        r"(.*_)?(text|string|str|html|xml|source|sql|css|url|uri|line|word|content|markup|query|name)|s|txt",
        [STR],
    ),
    (
        r"(.*_)?(pattern|expression|expr|selector|version|label|prefix|suffix|sep|separator|domain|email)",
        [STR],
    ),
    (FEATURES, [Kind(list, (STR,))]),
    (r"data|input|raw|payload|stream", [STR, BYTES]),
    (rf"{_HELD}|obj|x|default", [INT]),
    (r"items|values|keys|iterable|seq|sequence|elements|src|lst", [_LIST]),
    (r"(.*_)?(bytes|bytestring)", [BYTES]),
    (r"(.*_)?(dt|datetime)", [Kind(datetime.datetime)]),
    (r"(.*_)?(timestamp|seconds|minutes|hours|days)", [FLOAT, INT]),
    (r"fp|file|fileobj|file_obj", [Kind(io.StringIO), Kind(io.BytesIO)]),
)
_RANGED = (
    (r"(.*_)?(index|idx|pos|position|offset|start|stop|end)|i|j", INDEX),
    (r".*(width|size|step|base|radix|length|columns|cols|chunk|capacity|limit|digit)s?|max.*", COUNT),
    (r"(.*_)?(count|times|repeat|depth|level|indent|precision|places|len|power)|n|k|r|(n|num)_.*", COUNT),
)
_CHOICES = (
    (r"(.*_)?(encoding|charset|codec)", ("utf-8", "ascii", "latin-1", "utf-16")),
    (r"errors", ("strict", "ignore", "replace")),
)


def documented_kind(docstring: str, name: str, classes: Mapping[str, type]) -> Kind | None:
    """From the fields of Sphinx or Epydoc, or the lines of Google's or NumPy's style."""
    if name not in docstring:
        return None
    forms = (
        rf"[:@]type \**{name}:\s*(.+)",
        rf"[:@]param ([^:\n]+) \**{name}:",
        rf"^\s*\**{name}\** \(([^\n]+?)\)",
        rf"^\s*\**{name} : (.+)",
    )
    found = next(filter(None, (re.search(form, docstring, re.MULTILINE) for form in forms)), None)
    return _of_words(found[1], classes) if found else None


def _of_words(text: str, classes: Mapping[str, type]) -> Kind | None:
    if re.search(r"callable|function|dict|mapping", text, re.IGNORECASE):
        return None
    if holder := _HOLDER.search(text):
        items = Kind(list, (_of_words(holder[1], classes) or ANY,))
        return kinds.union([_of_words(text[: holder.start()], classes), items])
    words = re.findall(r"\w+(?![\w.]*\.\w)", text)
    return kinds.union(
        Kind(classes[word]) if word in classes else _WORDS.get(word.lower()) or _WORDS.get(word.lower()[:-1])
        for word in words
    )


def named_kind(name: str) -> Kind | None:
    usual = next((kinds.union(found) for form, found in _NAMED if re.fullmatch(form, name)), None)
    return usual or (INT if range_for(name) else None)


def is_content(name: str) -> bool:
    """Whether it names text that comes from outside the program, even as an option."""
    return bool(_CONTENT.fullmatch(name))


def is_document(name: str) -> bool:
    return name in ("data", "doc", "document", "obj", "instance", "json", "value")


def is_held(name: str) -> bool:
    return name in _HELD.split("|")


def range_for(name: str) -> Kind | None:
    return next((kind for form, kind in _RANGED if re.fullmatch(form, name.lower())), None)


def choices_for(name: str, default: object) -> Kind | None:
    """For text that is a character, one of a few names, or a format that must suit its arguments."""
    if re.fullmatch(r"ch|(.*_|fill|pad|quote)?char(acter)?", name):
        return kinds.CHAR
    usual: tuple[object, ...] = next((values for form, values in _CHOICES if re.fullmatch(form, name)), ())
    if isinstance(default, str) and (usual or re.search(r"%[-#0-9.(]*[a-zA-Z]|\{.*\}", default)):
        usual = (default, *usual)
    return kinds.literal(usual) if usual else None


def documented_errors(docstring: str) -> list[type[Exception]]:
    """The built-in exceptions that it says are raised."""
    said = " ".join(re.findall(r"(?is)\b(?:raise[sd]?|throws?)\b.{0,300}", docstring))
    named = (getattr(builtins, name, None) for name in dict.fromkeys(re.findall(r"\b\w+Error\b", said)))
    return [kind for kind in named if isinstance(kind, type) and issubclass(kind, Exception)]
