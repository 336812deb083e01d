"""Conditions that chance does not pass, each passed with no seed."""

import base64
import struct
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzloom.engine.mutation.operands.goals import Goals
from fuzzloom.engine.mutation.operands.observation import Observation
from fuzzloom.engine.mutation.operands.placing import aimed, turned
from fuzzloom.engine.mutation.operands.replacements import word_in
from fuzzloom.engine.mutation.repeats import pump_of
from fuzzloom.tracing.records import Test as Kind
from fuzzloom.tracing.sites import OperandLog, Site
from fuzzloom.values.draws import Draws

SITE = Site(OperandLog(), "==", None, ("toy.py", 1, 0))
LIBRARY = """
import datetime, hashlib, json, re, zlib
WORD = hashlib.md5(b"word").hexdigest()[:12]
find = re.compile(r"id-[0-9]{3}:(on|off|" + WORD + ")$").match

def looped(text):
    for place, letter in enumerate(WORD):
        if place >= len(text) or text[place] != letter:
            return False
    return True

def checked(data):
    return len(data) > 4 and zlib.crc32(data[4:]) == int.from_bytes(data[:4]) and data[4:] == WORD.encode()

def document(text):
    try:
        return json.loads(text)[WORD] == 4711
    except (ValueError, LookupError, TypeError):
        return False

def matched(text):
    return (match := find(text)) and len(match[1]) > 3

def nested(text, depth=0):
    return depth > 60 or (text[:1] == "(" and nested(text[1:], depth + 1))

def scaled(n):
    return 3 * n + 7 == 3_000_000_007

def deep(table):
    return any(days.get(WORD) == datetime.date(1931, 7, 19) for days in table)
"""
DRAWS = {
    "looped": "case.text()",
    "checked": "case.data",
    "document": "case.text()",
    "matched": "case.text()",
    "nested": "case.text()",
    "scaled": "case.integer(0, 2**40)",
    "deep": "case.draw(list[dict[str, toylib.datetime.date]])",
}


def test_conditions_are_passed(project):
    project.library(LIBRARY)
    project.harness(
        "".join(
            f"@fuzzer.pattern(raw={'text' in draw or 'data' in draw})\n"
            f"def {name}(case): case.check(not toylib.{name}({draw}), {name!r})\n"
            for name, draw in DRAWS.items()
        )
    )
    done = project.fuzz("-runs=40000", "--keep-going")
    assert done.returncode == 77, done.stderr[-3000:]
    assert {finding["message"] for finding in project.report()["findings"]} == set(DRAWS)


def test_a_regex_that_backtracks_is_made_to_hang(project):
    project.library("import re\ndef work(text): re.match(r'list (\\w+,?)*;', text)")
    project.harness("@fuzzer.pattern(raw=True)\ndef text(case): toylib.work(case.text())")
    assert project.fuzz("-runs=200000", "-timeout=1").returncode == 70


def test_draws_that_can_get_no_byte_are_named(project):
    project.harness(
        "@fuzzer.pattern()\ndef greedy(case): toylib.work(case.take(1 << 40)[:0]), case.boolean()"
    )
    project.fuzz("-runs=200")
    assert "pattern greedy takes more bytes than an input may have" in project.report()["warnings"][0]


def tries(record, payload, spans=(), others=()):
    seen, rng = Observation(payload, list(spans), {SITE: [record, *others]}), Random(1)
    return {turned(SITE, record, seen, 4096, rng) for _ in range(200)}


@pytest.mark.parametrize(
    ("have", "want", "before", "after"),
    [
        ("abc", "xyz", b"say ABC!", b"say xyz!"),
        (17, 4711, b"n=17;", b"n=4711;"),
        (0xBEEF, 0xF00D, b"#beef", b"#f00d"),
        (258, 772, b"\0\0\1\2", b"\0\0\3\4"),
        (-2, 300, b"\xfe\xff", b"\x2c\1"),
        (1.5, 0.1, struct.pack(">d", 1.5), struct.pack(">d", 0.1)),
        ((1, 22), (3, 44), b"v1.22", b"v3.44"),
        (731, "on", b'{"mode":731}', b'{"mode":"on"}'),
        ("do_x", "do_quit", b"x now", b"quit now"),
    ],
)
def test_an_operand_is_found_in_any_spelling(have, want, before, after):
    assert after in tries((Kind.EQUAL, have, want), before)


def test_an_operand_is_found_inside_an_encoding():
    text = base64.b64encode(b"user:guest")
    made = tries((Kind.EQUAL, b"guest", b"root"), b"Basic " + text, others=[(Kind.FORMAT, text, "base64")])
    assert b"Basic " + base64.b64encode(b"user:root") in made


def observed(payload, compute, drawn=False):
    spans = (draws := Draws(payload)).record_spans()
    number = draws.integer(0, 2**40) if drawn else int(payload[2:])
    return Observation(payload, spans, {SITE: [(Kind.EQUAL, *compute(number))]})


@given(st.integers(-999, 999).filter(bool), st.integers(), st.integers(2, 2**40), st.booleans())
def test_two_runs_give_the_answer_to_a_linear_condition(slope, offset, answer, drawn):
    def compute(number):
        return slope * number + offset, slope * answer + offset

    runs = [observed(each, compute, drawn) for each in ((b"\0", b"\1") if drawn else (b"n=0", b"n=1"))]
    guesses = {aimed(SITE, *runs, 4096, Random(seed)) for seed in range(8)}
    assert (answer.to_bytes(6, "little") if drawn else b"n=%d" % answer) in guesses


@pytest.mark.parametrize("operands", [(5, 9), (float("inf"), 1.0), (float("nan"), 1.0), ("a", "b")])
def test_a_condition_that_does_not_move_gives_no_guess(operands):
    runs = [observed(each, lambda number: operands) for each in (b"n=0", b"n=1")]
    assert aimed(SITE, *runs, 4096, Random(1)) is None


def test_a_drawn_value_is_drawn_again_as_the_operand():
    def drawn(draws):
        return draws.string(9), draws.integer(10, 9999), draws.integer(0, 9)

    spans = (draws := Draws(payload := b"\2hi\7\0\5")).record_spans()
    assert drawn(draws) == ("hi", 17, 5)
    assert ("hi", 4711, 5) in {drawn(Draws(each)) for each in tries((Kind.EQUAL, 17, 4711), payload, spans)}
    assert ("hello", 17, 5) in {
        drawn(Draws(each)) for each in tries((Kind.PREFIX, "hi", "hello"), payload, spans)
    }


OPERANDS = st.recursive(
    st.text(st.characters(), max_size=5)
    | st.binary(max_size=5)
    | st.integers()
    | st.floats()
    | st.decimals()
    | st.booleans()
    | st.datetimes()
    | st.dates()
    | st.times()
    | st.timedeltas(),
    lambda inner: (
        st.lists(inner | st.none(), max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=2)
    ),
    max_leaves=4,
)


CONDITIONS = """
import enum, re, struct, time
TESTS = [
    lambda a, b: a == b, lambda a, b: a < b, lambda a, b: a in b, lambda a, b: a in [b], lambda a, b: b[a],
    lambda a, b: a.startswith(b), lambda a, b: a.endswith(b), lambda a, b: a.split(b), lambda a, b: a.find(b),
    lambda a, b: re.match(a, b), lambda a, b: struct.unpack(a, b), lambda a, b: time.strptime(a, b),
    lambda a, b: int(a, b), lambda a, b: isinstance(a, type(b)), lambda a, b: getattr(a, b),
    lambda a, b: 7 in a,
]
def run(a, b):
    for test in TESTS:
        try: test(a, b)
        except Exception: pass
    match a:
        case ["go", 1] | {"k": [_, 2.5]}: pass
"""


@pytest.fixture(scope="module")
def probed(load):
    return load(CONDITIONS, "probes")


@pytest.mark.filterwarnings("ignore")
@given(first=OPERANDS, second=OPERANDS, payload=st.binary(max_size=20))
def test_any_operands_give_a_payload(probed, first, second, payload):
    (names, tracer), rng = probed, Random(0)
    spans = (draws := Draws(payload)).record_spans()
    draws.draw(tuple[int, float, str, list[int]])
    tracer.operands.clear()
    names["run"](first, second)
    seen = Observation(payload, spans, {site: site.records for site in tracer.operands.sites if site.records})
    Goals().learn(seen)
    for site, records in seen.records.items():
        assert type(word_in(records[0], rng)) is bytes
        assert all(type(turned(site, records[0], seen, 4096, rng)) is bytes for _ in range(4))


@given(st.text(min_size=1), st.integers())
def test_a_pump_keeps_text_valid_and_grows_by_its_step(text, seed):
    pump = pump_of(text.encode(), Random(seed))
    assert len(pump.payload(5)) - len(pump.payload(4)) == pump.step
    assert pump.payload(5).decode(errors="ignore").encode() == pump.payload(5)
