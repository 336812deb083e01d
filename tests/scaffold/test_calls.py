"""What the harness calls, and with what."""

import pytest

SHOP = """
import asyncio, enum
from dataclasses import dataclass

class ShopError(Exception): ...

class Unit(enum.Enum):
    GRAM = 1
    PIECE = 2

@dataclass
class Item:
    name: str
    unit: Unit

    @classmethod
    def from_code(cls, code: str) -> "Item":
        if not code:
            raise ShopError
        return cls(code, Unit.GRAM)

    @property
    def initial(self) -> str:
        return self.name[0]

class Basket:
    def __init__(self):
        self._items, self._paid = [], False

    def add(self, item: Item) -> None:
        self._items.append(item)

    def pay(self) -> None:
        self._paid = True

    def __getitem__(self, index: int) -> Item:
        return self._items[index]

    def refund(self) -> float:
        return 1 / (len(self._items) - 1) if self._paid else 0.0

def label(items: list[Item], *, wide: bool = False, fill: str = " ") -> str:
    return None if wide and len(items) == 1 else fill

async def fetch(key: int) -> int:
    await asyncio.sleep(0)
    return {0: 1}[key % 2]

def lines(text: str):
    yield text
    assert "a" not in text[3:]
"""


def test_the_whole_api_is_called_and_each_bug_is_found(scaffold):
    summary = scaffold.init(SHOP)
    assert summary.left_out == {}
    scaffold.check_style()
    found = " ".join(scaffold.findings())
    for bug in "Item.initial", "Basket.refund", "NoneType in call_label", "mylib.py:fetch", "mylib.py:lines":
        assert bug in found
    assert "ShopError" not in found
    assert "__getitem__" not in found


@pytest.mark.parametrize(
    ("source", "written"),
    [
        ("def f(a: 'list[float] | None'): ...", "a: list[float | int] | None"),
        (
            "from typing import TYPE_CHECKING\nif TYPE_CHECKING: from datetime import date\n"
            "def f(a: 'date'): ...",
            "a: datetime.date",
        ),
        ("def f(a: str, b=1.5): ...", "b: Finite"),
        ("def f(a):\n ':param bytes a: it'", "a: bytes"),
        ("def f(a):\n ':type a: list of int'", "a: list[int]"),
        ("def f(a):\n '''Args:\n  a (float): it'''", "a: float"),
        ("def f(a):\n '''a : bool\n  It.'''", "a: bool"),
        ("def f(a):\n '''>>> rows = [[1, None]]\n >>> f(rows)'''", "a: list[list[int | None]]"),
        ("def f(a): return _g(a)\ndef _g(b): return b.strip()", "a: str"),
        ("def f(a: str, **rest): return rest.get('loud', False)", "loud: bool"),
        ("def f(a: int): return 'x' * a", "a: Count"),
        ("def f(a: int): return a + 1", "a: int"),
        ("def f(a: str, fillchar: str): return a.ljust(3, fillchar)", "fillchar: Char"),
        (
            "from typing import TypeVar\nT = TypeVar('T')\ndef f(a: list[T], b: T): ...",
            "a: list[int], b: int",
        ),
        ("from typing import Any\ndef dumps(a: Any, seen: set[Any]): ...", "a: Json, seen: set[str]"),
        ("def f(a: str, mark='*'): ...", 'mark: Literal["*"] | Word'),
        ("def f(a: str, base_url: str = ''): ...", "base_url: str"),
        ("def f(host: str = '', user: str = ''): ...", "user: str"),
        ("def f(a: str, gap=2): ...", "gap: Count"),
        (
            "def f(a: str, style='x'):\n \">>> f('q', 'y')\"\n {'x': 1, 'y': 2}[style[:1]]",
            'style: Literal["x", "y"]\n\n',
        ),
        ("def f(a: str, data):\n \">>> f('a', {'b': 'c'})\"", "data: Json"),
        ("def dumps(value): return list(value.items())", "value: dict[str, Json]"),
        ("def dumps(value): return list(value.keys())", "value: dict[str, Json]"),
        ("def f(text): return ''.join([each for each in text])", "text: str)"),
        ("def f(a: str, limit=9): ...", "limit: Width"),
        ("def f(a):\n 'Example:\\n\\n    f([1.5])\\nThat is all.'", "a: list[float]"),
        ("def f(a: str, sep: str): ...", "sep: Word"),
        ("T = {'p': 1}\ndef f(a: str, b='x'): return b in T or b == 'q'", 'b: Literal["x", "p", "q"] | Word'),
        (
            "class C:\n def __init__(self, a): self.b = a\n def f(self): return self.b.strip()",
            "def call_c(case: Case, a: str)",
        ),
        ("class Rule:\n def __init__(self, a: str): self.a = a\ndef f(rule): rule.a", "rule: mylib.Rule"),
        ("def f(*parts: str): ...", "mylib.f(*parts)"),
        ("def f(case: str, *, mylib: int): ...", "mylib.f(case_, mylib=mylib_)"),
    ],
)
def test_a_type_is_read_from_what_the_library_shows(scaffold, source, written):
    scaffold.init(source)
    assert written in scaffold.source
    assert scaffold.findings(50) == []


@pytest.mark.parametrize(
    ("body", "finding"),
    [
        ("return int(text)", None),
        ("assert text, 'the text must not be empty'", None),
        ("assert isinstance(text, str) and text", None),
        ("assert not text", None),
        ("(lambda a, b: a)(*text)", None),
        ("import re; re.compile(text)", None),
        ("import re; re.compile(text.replace('1', '(') + '$')", "unterminated"),
        ("int(text); first, second = text", "values to unpack"),
        ("if text[:1] != '1': raise OwnError\n return int(text)", "invalid literal"),
        ("size = len(text); assert size, 'it must be there'", "AssertionError"),
    ],
)
def test_only_what_the_library_did_not_mean_is_a_finding(scaffold, body, finding):
    scaffold.init(f"class OwnError(Exception): ...\ndef f(text: str):\n {body}")
    found = " ".join(scaffold.findings(20, call_f=b"1" + b"x" * ("Own" in body)))
    assert finding in found if finding else not found


@pytest.mark.parametrize(("guard", "is_found"), [("", False), ("MAX_DEPTH = 9", True)])
def test_deep_nesting_is_a_finding_where_the_library_sets_a_limit(scaffold, guard, is_found):
    scaffold.init(f"def f(text: str): return text[:1] == '[' and f(text[1:])\n{guard}")
    assert bool(scaffold.findings(0, call_f=b"[" * 3000)) == is_found


def test_attributes_are_settings_if_an_example_assigns_one(scaffold):
    scaffold.init(
        """
        class Printer:
            '''>>> printer.wide = True'''
            def __init__(self): self.wide, self.columns, self.done = False, 2, 1
            def show(self, a: bool):
                self.done = 1 // self.done
                return 1 / self.columns
        """
    )
    scaffold.check_style()
    (finding,) = scaffold.findings()
    assert "1 / self.columns" in finding


def test_a_parser_makes_the_nodes_and_dispatch_calls_the_visitors(scaffold):
    visitors = "".join(f"\n    def visit_{n}(self, a: str): 'One.'; a[0]" for n in range(13))
    scaffold.project.write(
        "mylib/__init__.py", "from mylib import tree\ndef parse(text: str): return tree.make(text)"
    )
    scaffold.project.write(
        "mylib/tree.py",
        f"""
__all__ = ["Node"]
def make(text): return Node([text])
class Node:
    'A node.'
    def __init__(self, parts: list[str]): self.parts = parts
    def __str__(self): return self.parts[0]
    def walk(self): getattr(self, "visit_%s" % 0)("a"){visitors}
""",
    )
    assert "mylib.tree.Node.walk" in scaffold.init().covered
    assert scaffold.findings() == []


def test_a_standard_parser_that_the_library_extends_is_traced(scaffold):
    scaffold.init("import shlex\nclass Lexer(shlex.shlex): ...\ndef f(a: str): ...")
    assert 'instrument("mylib", "shlex")' in scaffold.source


def test_a_function_whose_parameters_are_hidden_is_left_out(scaffold):
    source = "def _wrap(f): return lambda *a, **k: f(*a, **k)\n@_wrap\ndef f(a): ...\ndef g(a: str): ..."
    assert "decorator" in scaffold.init(source).left_out["mylib.f"]


def test_a_property_is_assigned_what_it_gives(scaffold):
    scaffold.init(
        """
        class Grid:
            _columns = 2
            @property
            def columns(self): return self._columns
            @columns.setter
            def columns(self, value): self._columns = value
            def rows(self): return 10 // self._columns
        """
    )
    assert "self._subject.columns = value" in scaffold.source
    assert "ZeroDivisionError" in scaffold.findings()[0]


def test_bytes_that_are_no_text_are_refused_but_a_part_of_them_is_not(scaffold):
    scaffold.init(
        """
        class OwnError(Exception): ...
        def whole(data: bytes):
            if data.decode() == "abc": raise OwnError
        def part(data: bytes):
            if data[1:].decode() == "bc": raise OwnError
        """
    )
    assert {"mylib.py:part" in each for each in scaffold.findings(30)} == {True}


def test_the_parts_in_a_submodule_are_left_out(scaffold):
    scaffold.project.write("mylib/__init__.py", "def f(a: str): ...\nclass Rule: ...")
    parts = "from mylib import Rule\nclass Bold(Rule): ...\ndef g(text): ...\ndef h(text): 'For users.'"
    scaffold.project.write("mylib/parts.py", parts)
    summary = scaffold.init()
    assert summary.covered == ["mylib.f", "mylib.parts.h"]
    assert "submodule" in summary.left_out["mylib.parts.Bold"]


def test_features_are_named_by_the_source_and_seeded_all_at_once(scaffold):
    scaffold.init(
        """
        class Reader:
            def __init__(self, plugins): self.plugins = set(plugins or ())
            def read(self, text): return "tables" in self.plugins and "notes" in self.plugins and _both(text)
        def _both(text): return text[2]
        def read(text: str, plugins=None): return Reader(plugins).read(text)
        """,
        functions=["read"],
    )
    assert 'plugins: list[Literal["tables", "notes"]]' in scaffold.source
    seeds = scaffold.project.root.glob("seeds/it/call_read-*")
    assert len({each.read_bytes().partition(b"\0")[2] for each in seeds}) > 1


def test_a_guess_with_which_a_call_only_crashes_is_dropped(scaffold):
    summary = scaffold.init("def f(count): return [][count]\ndef g(count: int): return [][count]")
    assert summary.covered == ["mylib.g"]
    assert "IndexError on every argument" in summary.left_out["mylib.f"]


def test_a_reader_of_one_notation_is_not_refuted_by_other_text(scaffold):
    scaffold.init("def f(text): return (lambda a, b, c: a)(*text.split('.'))")
    assert "text: str" in scaffold.source


def test_an_option_that_is_not_drawn_is_named(scaffold):
    assert list(scaffold.init("def f(a: str, b=1, hook=None): ...").left_out) == ["mylib.f(hook=)"]


def test_an_iterator_with_methods_of_its_own_gets_a_machine(scaffold):
    scaffold.init(
        """
        class Clock:
            def __init__(self, step: int): self.step = step
            def __iter__(self): return self
            def __next__(self): return self.step
            def rate(self): return 1 // (self.step % 2)
        """
    )
    assert "Clock.rate" in scaffold.findings()[0]


def test_a_reader_that_a_subpackage_exports_is_called(scaffold):
    for package in "mylib", "mylib.more":
        folder = package.replace(".", "/")
        scaffold.project.write(f"{folder}/__init__.py", f"from {package}.reader import parse")
        scaffold.project.write(f"{folder}/reader.py", "def parse(text): ...")
    assert scaffold.init().covered == ["mylib.parse", "mylib.more.parse"]


def test_a_stub_gives_types(scaffold):
    scaffold.project.write("mylib.pyi", "from decimal import Decimal\ndef f(a: Decimal) -> str: ...")
    scaffold.init("def f(a): return str(a)")
    assert "a: decimal.Decimal" in scaffold.source


def test_a_guess_that_the_function_refutes_is_dropped(scaffold):
    summary = scaffold.init("def f(text): return text.part\ndef g(a: str): ...")
    assert summary.covered == ["mylib.g"]


def test_seeds_and_words_come_from_doctests_the_readme_and_tests(scaffold):
    scaffold.project.write("README.md", "Use it:\n\n```python\nmylib.f('from the readme')\n```\n")
    scaffold.project.write("tests/test_it.py", "import mylib\ndef test(): assert mylib.f('from a test')")
    scaffold.init("def f(a):\n '''>>> f('from a doctest')'''")
    folder = scaffold.project.root / "seeds" / "it"
    seeds = b"".join(file.read_bytes() for file in folder.glob("call_f-*"))
    for text in "from the readme", "from a test", "from a doctest":
        assert text.encode() in seeds
        assert f'"{text}"' in (folder / "words.dict").read_text()


def test_a_package_is_read_with_its_modules_but_not_its_helpers(scaffold):
    scaffold.project.write("mylib/__init__.py", "from mylib.core import run")
    scaffold.project.write("mylib/core.py", "def run(a: str): helper(a)\ndef helper(a: str): ...")
    scaffold.project.write("mylib/extra.py", "def more(a: str): ...")
    scaffold.project.write("mylib/broken.py", "open('written', 'w')")
    summary = scaffold.init()
    assert summary.covered == ["mylib.run", "mylib.extra.more"]
    assert list(summary.left_out) == ["mylib.broken", "mylib.core.helper"]
    assert not (scaffold.project.root / "written").exists()


def test_function_narrows_it(scaffold):
    assert scaffold.init(SHOP, functions=["label", "Basket.pay"]).covered == [
        "mylib.label",
        "mylib.Basket.pay",
    ]


def test_init_outlasts_functions_that_hang_exit_or_crash(scaffold):
    source = """
        import faulthandler, os, time
        for number in range(12):
            exec(f"def crash{number}(a: str): faulthandler._sigsegv()")
        def spin(a: str):
            while True: pass
        def doze(a: str): time.sleep(99)
        def leave(a: str): os._exit(1)
        def fine(a: str): ...
    """
    left_out = scaffold.init(source).left_out
    assert all("does not end" in left_out[f"mylib.{name}"] for name in ("spin", "doze"))
    assert all("crashes" in left_out[f"mylib.crash{number}"] for number in range(12))
    assert "mylib.fine" not in left_out


def test_what_ends_an_object_or_only_waits_is_no_step(scaffold):
    source = """
        import time
        class SizeMixin:
            def size(self, unit: int): return len(self.items) * unit
        class Box:
            def __init__(self): self.items, self.open = [], True
            def put(self, item: str): self.items.append(item)
            def close(self): self.items = None
            def burn(self): vars(self).clear()
            def finish(self): self.open = False
            def sleep(self, seconds: float): time.sleep(seconds / 1000)
    """
    summary = scaffold.init(source)
    assert list(summary.left_out) == ["mylib.Box.burn", "mylib.Box.close", "mylib.Box.sleep"]
    assert "mylib.Box.finish" in summary.covered
    assert scaffold.findings() == []


def test_a_method_that_breaks_its_object_by_mistake_stays(scaffold):
    source = """
        class Box:
            def __init__(self): self.items = []
            def put(self, item: str): self.items.append(item)
            def empty(self): self.items = None
    """
    scaffold.init(source)
    assert ["AttributeError" in each for each in scaffold.findings()] == [True]


def test_a_parsers_steps_are_left_to_it(scaffold):
    source = """
        class Parser:
            line = None
            def parse(self, text: str):
                self.line = text
                self.advance()
            def advance(self):
                "Go on by one character."
                self.line = self.line[1:]
    """
    assert scaffold.init(source).covered == ["mylib.Parser.parse"]


@pytest.mark.parametrize(
    "source",
    [
        "class Box:\n def put(self, a: int): ...\n size = property(None, put)",
        "class Ticks:\n def __aiter__(self): return self\n"
        " async def __anext__(self): raise StopAsyncIteration\ndef ticks(a: int): return Ticks()",
        "class Path:\n def __getattr__(self, name): return Path()\n"
        " def __call__(self, a: int): ...\nthis = Path()",
        "class Query:\n def __init__(self, *a: 'Query | str'): raise ValueError",
    ],
    ids=["write-only property", "plain call with an async stream", "any attribute", "never made"],
)
def test_odd_classes_give_a_harness_that_runs(scaffold, source):
    assert "mylib.plain" in scaffold.init(f"{source}\ndef plain(a: str): ...").covered
    assert scaffold.findings(5) == []
