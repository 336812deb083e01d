"""The source of a small class that takes the place of `Case` in an exported test."""

from collections.abc import Collection

_CORE = '''\
class Case:
    """Hands a pattern the values that it drew. A refusal, or a draw past the last, ends the `with` block."""

    class Over(BaseException):
        pass

    def __init__(self, *values, **rest):
        self.values, self.unread = list(values), rest

    def __enter__(self):
        return self

    def __exit__(self, kind, error, trace):
        return kind is Case.Over
'''
_DRAW = """
    def draw(self, *arguments):
        if not self.values:
            raise Case.Over
        return self.values.pop(0)
"""
_DRAWS = ("integer", "integer_near", "boolean", "shuffled", "take", "string")
_BY_INTEGER = ("times", "many", "one_in")
_IGNORED = ("note", "count", "share", "observe")
_METHODS = {
    "choice": """
    def choice(self, options):
        value = self.draw()
        return value(options) if callable(value) else value
""",
    "times": """
    def times(self, lo, hi):
        return range(self.draw())
""",
    "many": """
    def many(self, lo, hi, draw, *arguments, **named):
        return [draw(self, *arguments, **named) for _ in range(self.draw())]
""",
    "one_in": """
    def one_in(self, count):
        return self.draw() == count - 1
""",
    "data": """
    @property
    def data(self):
        return self.unread["data"]
""",
    "rest": """
    def rest(self):
        return self.unread["rest"]
""",
    "text": """
    def text(self):
        return self.unread["text"]
""",
    "check": """
    def check(self, ok, invariant, cause=None, **evidence):
        assert ok, invariant
        return True
""",
    "equal": """
    def equal(self, actual, expected, invariant, cause=None, **evidence):
        if not (repr(actual) == repr(expected) and "nan" in repr(actual).lower()):
            assert actual == expected, invariant
        return True
""",
    "allow": """
    class allow:
        def __init__(self, *refusals):
            self.refusals = refusals

        def __enter__(self):
            pass

        def __exit__(self, kind, error, trace):
            if isinstance(error, self.refusals):
                raise Case.Over from None
""",
    "part": """
    def part(self, name):
        return self
""",
}
EVERY_METHOD = frozenset({"draw", *_DRAWS, *_IGNORED, *_METHODS})


def stand_in(used: Collection[str]) -> str:
    """With only the methods that are used."""
    source = _CORE
    if any(name in used for name in ("draw", "choice", *_DRAWS, *_BY_INTEGER)):
        source += _DRAW
    if draws := [name for name in _DRAWS if name in used]:
        source += f"\n    {' = '.join(draws)} = draw\n"
    source += "".join(text for name, text in _METHODS.items() if name in used)
    if ignored := [name for name in _IGNORED if name in used]:
        source += f"\n    def {ignored[0]}(self, *arguments, **evidence):\n        pass\n"
        source += f"\n    {' = '.join(ignored[1:])} = {ignored[0]}\n" if ignored[1:] else ""
    return source
