"""What the counters and the probes show."""

import re

import pytest

from fuzzloom.tracing.records import Test as Kind
from fuzzloom.tracing.sites import MAX_HITS
from fuzzloom.tracing.snapshots import MAX_MEMBERS, MAX_TEXT
from fuzzloom.tracing.words import words_of


@pytest.mark.parametrize(
    ("body", "first", "second"),
    [
        ("return x and len(x)", "", "a"),
        ("return 'a' < x < 'c'", "a", "b"),
        ("return 1 if x else 2", "", "a"),
        ("return [c for c in x if c == 'b']", "a", "b"),
        ("return [c for c in x]", "a", "aa"),
        ("for c in x: pass", "aaa", "aaaa"),
        ("if x: pass", "a", ""),
        ("try: x[0]\n    except IndexError: pass", "a", ""),
        ("match x:\n        case 'a': pass\n    return 1", "b", "a"),
        ("n = int(x)\n    return n", "a", "1"),
    ],
)
def test_each_edge_has_a_counter_and_probes_hit_the_same(load, body, first, second):
    def hits(how, value):
        names, tracer = load(f"def f(x):\n    {body}\n", how)
        try:
            names["f"](value)
        except ValueError:
            assert "int(" in body
        return bytes(tracer.counters[: tracer.size])

    assert hits("counters", first) != hits("counters", second) == hits("probes", second)


def test_a_count_stops_at_its_top(load):
    names, tracer = load("def f(n):\n    while n: n -= 1", "counters")
    names["f"](256)
    assert list(tracer.counters[: tracer.size]) == [1, 255]


def test_only_counters_that_can_tell_nothing_new_are_retired(load):
    names, tracer = load("def f(x):\n    for c in x:\n        if c == 'a' or c == 'b': x = ''\n", "counters")

    def hits(value):
        tracer.counters[: tracer.size] = bytes(tracer.size)
        names["f"](value)
        return list(tracer.counters[: tracer.size])

    assert hits("xx") == [1, 2, 1, 0, 1]
    tracer.note_hits()
    tracer.retire()
    assert hits("xxb") == [0, 3, 0, 1, 0]
    tracer.probe(True)
    assert hits("xxb") == [1, 3, 1, 1, 1]
    tracer.probe(False)
    assert hits("xxb") == [0, 3, 0, 1, 0]


def test_lines_follow_from_counters(load):
    source = "def f(x):\n if x == 1:\n  return 1\n elif x == 2:\n  x = 0\n else:\n  x = 9\n return x\n"
    names, tracer = load(source, "counters")
    seen = []
    for value in 1, 2, 2:
        names["f"](value)
        seen.append((len(tracer.note_hits()), sorted(*tracer.lines.values())))
    assert seen == [(2, [2, 3]), (1, [2, 3, 4, 5, 8]), (0, [2, 3, 4, 5, 8])]


def records(load, condition, value):
    prelude = "import enum, re, struct\nColour = enum.Enum('Colour', {'RED': 'r'})\n"
    prelude += "find = re.compile('a+').search\n"
    names, tracer = load(f"{prelude}def f(x):\n    try: {condition}\n    except Exception: pass\n", "probes")
    names["f"](value)
    found = [record for site in tracer.operands.sites for record in site.records]
    return [(test, first, second.items if test is Kind.MEMBER else second) for test, first, second in found]


@pytest.mark.parametrize(
    ("condition", "record"),
    [
        ("x != 'no' + 'pe'", (Kind.EQUAL, "text", "nope")),
        ("7 >= len(x)", (Kind.GREATER, 4, 7)),
        ("x in {'a', 'b'}", (Kind.MEMBER, "text", ("a", "b"))),
        ("{'k': 1}[x]", (Kind.MEMBER, "text", ("k",))),
        ("Colour(x)", (Kind.MEMBER, "text", ("RED", "r"))),
        ("'ex' in x", (Kind.CONTAINS, "text", "ex")),
        ("x.startswith(('a', 'b'), 2)", (Kind.PREFIX, "xt", ("a", "b"))),
        ("find(x, 1)", (Kind.REGEX, "ext", re.compile("a+"))),
        ("re.sub('b', '', x)", (Kind.REGEX, "text", "b")),
        ("int(x, 16)", (Kind.FORMAT, "text", "hex")),
        ("struct.unpack('>HI', x)", (Kind.SIZE, "text", 6)),
    ],
)
def test_a_condition_logs_its_operands(load, condition, record):
    assert records(load, condition, "text") == [record]


def test_huge_operands_and_long_loops_log_little(load):
    huge = "x" * 10**7
    assert records(load, "x == x + ''", huge) == [(Kind.EQUAL, huge[:MAX_TEXT], huge[:MAX_TEXT])]
    assert len(records(load, "'k' in x", dict.fromkeys(range(10**5)))[0][2]) == MAX_MEMBERS
    assert len(records(load, "[c == 'y' for c in x]", huge[:10_000])) == MAX_HITS
    assert records(load, "x < 5", 10**1000) == []


def test_the_words_of_a_function_are_its_constants_and_what_it_names(load):
    source = """
        import re
        RULES = [(re.compile("[0-9]+"), "digits")]
        def f(x):
            raise ValueError("this is only a message", RULES, b"\\x89PNG")
    """
    assert set(words_of(load(source, "counters")[0]["f"])) == {re.compile("[0-9]+"), "digits", b"\x89PNG"}
