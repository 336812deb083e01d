"""Rewritten code does what the original does."""

import sys
import traceback

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzzloom.harness.target.source import expression_at

WAYS = ("plain", "counters", "probes", "retired")
SPY = """
log = []

def logged(name, result):
    def method(self, *arguments):
        log.append((name, self.name))
        return result(self, *arguments)
    return method

class Meta(type):
    def __eq__(cls, other): log.append("class =="); return cls is other
    def __hash__(cls): log.append("class hash"); return 1

METHODS = {
    "__bool__": lambda self: self.name < "c",
    "__eq__": lambda self, other: self,
    "__lt__": lambda self, other: self,
    "__hash__": lambda self: 1,
    "__repr__": lambda self: self.name,
    "__len__": lambda self: 2,
    "__contains__": lambda self, item: self.name == "a",
    "__iter__": lambda self: iter([self, self]),
    "__getitem__": lambda self, key: self,
    "__call__": lambda self, *arguments: self,
    "get": lambda self, *arguments: self,
}

def spy(name, base):
    value = Meta("Spy", (base,), {key: logged(key, method) for key, method in METHODS.items()})()
    value.name = name
    return value

a, b, c, d = spy("a", object), spy("b", str), spy("c", dict), spy("d", int)
"""
SHAPES = (
    "({} and {})",
    "({} or {})",
    "(not {}) or {}",
    "({} if {} else a)",
    "({} == {})",
    "({} < {} < b)",
    "({} in {})",
    "({} in (a, 'x', {}))",
    "({} == 'x' or {})",
    "({})[{}]",
    "({}).get({})",
    "{{b: 1, 'k': a}}.get({}, {})",
    "getattr({}, 'name' + '', {})",
    "isinstance({}, str) and {}",
    "[x for x in ({}) if {}]",
    "(lambda: {} and {})()",
)
EXPRESSIONS = st.recursive(
    st.sampled_from("abcd"),
    lambda inner: st.builds(
        lambda shape, *parts: f"({shape.format(*parts)})", st.sampled_from(SHAPES), inner, inner
    ),
    max_leaves=6,
)


@settings(max_examples=8)
@given(st.lists(EXPRESSIONS, min_size=12, max_size=12))
def test_special_methods_are_called_as_often_and_in_the_same_order(load, expressions):
    source = SPY + "".join(
        f"def value{n}(): return {each}\ndef branch{n}():\n    if {each}: return 1\n"
        for n, each in enumerate(expressions)
    )

    def history(how):
        names, _ = load(source, how)
        names["log"].clear()
        for name in [name for name in names if name.startswith(("value", "branch"))]:
            try:
                names["log"].append(type(names[name]()).__name__)
            except (TypeError, AttributeError) as error:
                names["log"].append(str(error))
        return names["log"]

    assert history("plain") == history("counters") == history("probes") == history("retired")


PROGRAMS = {
    "super": """
        class Base:
            def find(self, x): return [x]
        class Derived(Base):
            __secret = 3
            def find(self, x): return super().find(x or self.__secret) + [__class__.__name__]
        def main(): return Derived().find(0)
    """,
    "closures": """
        def counter():
            count = 0
            def step(by=lambda: 1 if count else 2):
                nonlocal count
                count += by()
                return count
            return step
        made_early = counter()
        def main(): return made_early(), made_early(), counter()(), made_early.__code__.co_freevars
    """,
    "generators": """
        import asyncio, inspect
        def pairs(items):
            "Its docstring."
            try:
                for item in items:
                    yield (yield item) or "nothing"
            finally:
                items.append("closed")
        async def ticks():
            for n in range(3): yield n
        async def odd(): return [n async for n in ticks() if n % 2 and await asyncio.sleep(0, True)]
        def main():
            items = [1, 2]
            made = pairs(items)
            got = [next(made), made.send("x"), next(made), next(made), made.close()]
            return got, items, asyncio.run(odd()), inspect.isgeneratorfunction(pairs)
    """,
    "names": """
        def main(a=1, *rest, b=2):
            def inner(x: int if a else str) -> "text":
                "Inner's docstring."
            class Local:
                size: int = 3 if a else 4
            if (c := a == b) or a in (1, 2):
                d = [e := n for n in range(2)]
            names = sorted(locals()), sorted(globals()), sorted(vars(Local))
            return names, inner.__doc__, inner.__annotations__
    """,
    "match": """
        import enum
        class Op(enum.Enum):
            GO = 1
        def kind(value):
            match value:
                case ["go", int(n), *_] if n > 1: return "far"
                case {"op": Op.GO | "go"}: return "table"
                case str() | -1: return "plain"
            return "none"
        def main(): return [kind(v) for v in (["go", 2], ["go", 1], {"op": Op.GO}, "x", -1, 2.5)]
    """,
    "code as a key": """
        import sys
        hidden = set()
        def helper(): return sys._getframe().f_code in hidden
        hidden.add(helper.__code__)
        def main(): return helper()
    """,
    "lifetimes": """
        import weakref
        class Thing(dict): pass
        def main():
            thing = Thing(a=1)
            alive = weakref.ref(thing)
            thing.get("a"), thing["a"], "a" in thing, thing == thing, isinstance(thing, dict)
            del thing
            return alive()
    """,
    "a chain of calls": """
        import traceback
        def main():
            try:
                return ("a"
                    .upper()
                    .index("z"))
            except ValueError as error:
                return [(each.lineno, each.colno) for each in traceback.extract_tb(error.__traceback__)]
    """,
    "annotations as text": """
        from __future__ import annotations
        def main():
            class Local:
                size: list[lambda n: n > 0 or n]
            return Local.__annotations__
    """,
    "saved by Windows": b"\xef\xbb\xbfdef main():\r\n    return '''\xc3\xa9\r\n''' if main else 0\r\n",
    "a long chain": "def main(n=700):\n    if n == 0: return 0\n"
    + "".join(f"    elif n == {n}: return {n}\n" for n in range(1, 400)),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_program_gives_the_same_result(load, name):
    plain, *others = (load(PROGRAMS[name], how)[0]["main"]() for how in WAYS)
    assert others == [plain] * 3


def test_a_traceback_has_the_same_places(load):
    source = """
        def inner(table, key):
            if key == "a" and table[key]: return table[key]
            return (key or None) and [
                table[key]
                for _ in "x"
            ]
        def outer(text):
            return text.startswith("k") and inner(
                {}, text
            )
    """

    def places(how):
        with pytest.raises(KeyError) as caught:
            load(source, how)[0]["outer"]("key")
        steps = list(traceback.walk_tb(caught.tb))[1:]
        trace, texts = caught.tb, []
        while trace := trace.tb_next:
            code = trace.tb_frame.f_code
            texts.append(expression_at(code.co_filename, code, trace.tb_lasti))
        return [(frame.f_code.co_qualname, line) for frame, line in steps], texts

    assert places("plain") == places("counters") == places("probes") == places("retired")
    # Before 3.12 a comprehension is a function of its own, which holds that text only once.
    assert places("plain")[1][-1] == ("`table[key]` #3" if sys.version_info >= (3, 12) else "`table[key]`")


def test_counters_take_no_stack(load):
    source = """
        def depth(n):
            try:
                for _ in "x":
                    return depth(n + 1) if n else depth(1)
            except RecursionError:
                return n
    """
    plain, counted = (load(source, how)[0]["depth"](0) for how in WAYS[:2])
    assert sys.getrecursionlimit() > plain == counted
