"""Each law is written where the examples bear it out, and can fail."""

from contextlib import suppress

import pytest

from fuzzloom.harness.case import Case, Refused
from fuzzloom.harness.verdict import Verdict
from fuzzloom.oracles import laws
from fuzzloom.oracles.refusals import Refusal

NUMBER = """
class Number:
    def __init__(self, text: str): self.text, self.sign = text, text[:1] == "-"
    def __str__(self): return {string}
    def __eq__(self, other): return {is_number} and self.text.lower() == other.text.lower()
    def __hash__(self): return {hash}
    def __lt__(self, other): return {less}
    def __copy__(self): return Number({copy})
"""
SOUND = {
    "is_number": "isinstance(other, Number)",
    "string": "self.text",
    "hash": "hash(self.text.lower())",
    "less": "self.text.lower() < other.text.lower()",
    "copy": "self.text",
}


@pytest.mark.parametrize(
    ("fault", "finding"),
    [
        ({}, None),
        ({"string": "self.text.lstrip('-')"}, "Number undoes str"),
        ({"is_number": "True"}, "'object' object has no attribute"),
        ({"hash": "hash(self.text)"}, "equal values have one hash"),
        ({"less": "self.sign or self.text.lower() < other.text.lower()"}, "<, > and == exclude each other"),
        ({"copy": "self.text.lstrip('-')"}, "copy of a Number equals it"),
    ],
)
def test_the_laws_of_a_value(scaffold, fault, finding):
    scaffold.init(NUMBER.format(**SOUND | fault))
    found = scaffold.findings(0, compare_number=b"-x\0-X\0", call_number=b"-x", number_then_str=b"-x")
    assert [finding in each for each in found] == [True] * (len(found) or bool(finding))


@pytest.mark.parametrize("names", [("loads", "dumps"), ("decode", "encode"), ("from_hex", "to_hex")])
def test_a_pair_is_checked_in_both_directions(scaffold, names):
    read, write = names
    summary = scaffold.init(
        f"def {read}(text: str) -> str: return text\ndef {write}(text: str) -> str: return text.strip('!')"
    )
    assert summary.laws == [f"{read}_then_{write}", f"{write}_then_{read}"]
    for pattern in summary.laws:
        assert scaffold.findings(0, **{pattern: b"!"})[0].startswith(f"{read} undoes {write}")


def test_each_format_of_a_class_gets_one_law(scaffold):
    summary = scaffold.init(
        """
        from dataclasses import dataclass
        @dataclass
        class Tag:
            label: str
            def to_text(self): return self.label
            def to_hex(self): return self.label.encode().hex()
            @classmethod
            def from_text(cls, text: str): return cls(text)
            @classmethod
            def from_hex(cls, text: str): return cls(bytes.fromhex(text).decode())
            to_string, from_string = to_text, from_text
        """
    )
    laws = ["tag_from_text_then_to_text", "tag_from_hex_then_to_hex", "tag_to_hex_then_from_hex"]
    assert summary.laws == laws


def test_a_pair_that_normalises_gets_the_weaker_law(scaffold):
    scaffold.init("def decode(text: str): return text\ndef encode(text: str): return text.lower()[:9]")
    assert "laws.stable_trip(case, value, mylib.encode" in scaffold.source
    assert scaffold.findings() == []


def test_a_law_that_the_examples_refute_is_not_written(scaffold):
    scaffold.init("def decode(text: str): return text + 'a'\ndef encode(text: str): return text + 'b'")
    assert "_trip" not in scaffold.source


OLD = """
__version__ = "1.4"
class Tally:
    def __init__(self): self._count = 0
    def add(self, amount: int) -> int:
        from mylib.rules import step
        self._count += step(amount)
        return self._count
def show(text: str, loud: bool = False):
    if text == "old": raise ValueError
    return {"text": text.upper() if loud else text, "first": text[0]}
"""
NEW = OLD.replace("1.4", "1.5").replace("text[0]", "text[:1]")


@pytest.mark.parametrize(
    ("change", "step", "finding"),
    [
        (("", ""), "a", None),
        (("upper", "lower"), "a", "mylib.show does what it did in the other release"),
        (('== "old"', 'in ("old", "new")'), "a", "only the new one refuses"),
        (('text == "old"', "False"), "a", "only the old one refuses"),
        (("", ""), "abs(a)", "Tally.add does what it did in the other release"),
    ],
)
def test_against_finds_each_kind_of_difference(scaffold, change, step, finding):
    write = scaffold.project.write
    write("old/mylib/__init__.py", OLD), write("old/mylib/rules.py", "def step(a): return a")
    write("mylib/__init__.py", NEW.replace(*change)), write("mylib/rules.py", f"def step(a): return {step}")
    scaffold.init(against="old")
    scaffold.check_style()
    found = " ".join(scaffold.findings(same_show=b"new" if "new" in change[1] else b"old"))
    assert finding in found if finding else not found


STORE = """
import asyncio
class Item:
    def __init__(self, size: int): self.size = size
def weigh(items: list[Item]) -> int: return sum({weight} for item in items)
async def fetch(key: int) -> int:
    await asyncio.sleep(0)
    return {fetched}
async def stream(key: int): yield {streamed}
"""
SAME = {"weight": "item.size", "fetched": "key", "streamed": "key"}


@pytest.mark.parametrize(
    ("change", "found"),
    [({}, []), ({"weight": "1", "fetched": "0", "streamed": "0"}, ["fetch", "stream", "weigh"])],
)
def test_against_compares_async_calls_and_calls_that_need_an_object(scaffold, change, found):
    scaffold.project.write("old/mylib.py", STORE.format(**SAME))
    scaffold.init(STORE.format(**SAME | change), against="old")
    scaffold.check_style()
    assert [each.split()[0].removeprefix("mylib.") for each in scaffold.findings(15)] == found


def test_a_native_fault_of_the_old_release_alone_is_no_finding(scaffold):
    scaffold.project.write(
        "old/mylib.py", "import ctypes\ndef f(a: str): return a == 'old' and ctypes.string_at(0)"
    )
    scaffold.init("def f(a: str): return a == 'new'", against="old")
    assert scaffold.findings(0, same_f=b"old") == []
    assert len(scaffold.findings(0, same_f=b"new")) == 1


def test_a_copy_that_loses_a_part_is_found_though_an_example_shows_it(scaffold):
    scaffold.init(NUMBER.format(**SOUND | {"copy": "self.text.lstrip('1')"}))
    assert "copy of a Number equals it" in scaffold.findings(0, call_number=b"1")


@pytest.mark.parametrize(("node", "is_found"), [("Word", True), ("ErrorNode", False)])
def test_a_tree_with_an_error_node_need_not_be_written_faithfully(node, is_found):
    verdict, kind = Verdict(list), type(node, (list,), {})
    with suppress(Refused):
        laws.stable_trip(
            Case(b"", "", verdict), [kind("a")], lambda tree: "".join(tree[0]) + "!", lambda t: [t]
        )
    assert bool(verdict.failures) == is_found


def test_a_difference_records_both_versions(project):
    project.write("old/toylib.py", "__version__ = '1.4'\ndef work(data):\n while data == b'hang': pass")
    project.library("__version__ = '1.5'\ndef work(data): return data == b'new' or None")
    project.harness(
        """
        from fuzz_common import Release
        previous = Release("toylib", "old")
        @fuzzer.pattern()
        def same(case): previous.beside(case).work(case.data)
        """
    )
    project.seeds(b"hang", b"new")
    assert project.fuzz("--keep-going", "-runs=0").returncode == 77
    (finding,) = project.findings()
    assert [(finding / f"{age}_release.txt").read_text() for age in ("old", "new")] == ["1.4", "1.5"]


class OwnError(Exception): ...


def _raise(error):
    raise error


@pytest.mark.parametrize(
    ("call", "is_meant"),
    [
        (lambda key: _raise(ValueError()), True),
        (lambda key: (_ for _ in ()).throw(OwnError()), True),
        (lambda key: {}[key], True),
        (lambda key: {}[key.upper()], True),
        (lambda key: {}[key[1:]], False),
        (lambda key: key[9], False),
        (lambda key: key.nothing, False),
        (lambda key: 1 / 0, False),
        (lambda key: int(key), False),
        (lambda key: _raise(AssertionError()), False),
    ],
)
def test_a_refusal_is_what_the_library_meant(call, is_meant):
    case = Case(b"", "", Verdict(list))
    with pytest.raises(BaseException) as raised, case.allow(Refusal):
        call("key")
    assert isinstance(raised.value, Exception) != is_meant


def test_a_reader_of_unknown_type_gets_what_its_writer_makes(scaffold):
    scaffold.init(
        """
        from dataclasses import dataclass
        @dataclass
        class Tag:
            label: str
            def to_dict(self): return {"label": self.label.strip("!")}
            @classmethod
            def from_dict(cls, fields): return cls(fields["label"])
        """
    )
    assert scaffold.findings(0, tag_to_dict_then_from_dict=b"!")[0].startswith(
        "Tag.from_dict undoes Tag.to_dict"
    )
