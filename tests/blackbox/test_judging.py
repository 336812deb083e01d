import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzloom.blackbox.judging.failures import failures_of
from fuzzloom.blackbox.judging.noise import denoised
from fuzzloom.blackbox.outcome import Outcome
from fuzzloom.blackbox.target import Target

TARGET = Target("tool", ("tool",), ok_exit=(3,))
TRACEBACK = (
    'Traceback:\n  File "/a/m.py", line 1, in main\n    f()\n  File "/a/m.py", line {}, in {}\n    x\n{}\n'
)
ASAN = "==71==ERROR\nSUMMARY: AddressSanitizer: heap-use-after-free /src/a.c:{} in {}\n"


def failure(stderr, data="", code=1):
    return next(iter(failures_of(TARGET, data.encode(), Outcome(code, stderr=stderr.encode()))), None)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (("a.c:1:2: error: 'x' undeclared", ""), ("warning: hm\na.c:30:4: error: 'it\\'s' undeclared", "")),
        (("not a code - 8F+Q", "8F+Q"), ("not a code - a b", "a b")),
        (("bad key foo, in line 1", "foo=1 foo"), ("bad key quux, in line 22", "quux in")),
        ((TRACEBACK.format(3, "f", "KeyError: 'a'"), ""), (TRACEBACK.format(9, "f", "KeyError: 7"), "")),
        ((ASAN.format(3, "parse"), ""), (ASAN.format(8, "parse"), "")),
    ],
)
def test_one_error_has_one_signature(one, other):
    assert failure(*one).signature == failure(*other).signature


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("a.c:1: error: stray 'x'", "a.c:1: error: unknown type 'x'"),
        (TRACEBACK.format(3, "f", "KeyError"), TRACEBACK.format(3, "g", "KeyError")),
        (TRACEBACK.format(3, "f", "KeyError"), TRACEBACK.format(3, "f", "IndexError")),
        (ASAN.format(3, "parse"), ASAN.format(3, "dump")),
        ("a: a.c:3: f: Assertion `size' failed.", "a: a.c:3: f: Assertion `depth' failed."),
    ],
)
def test_two_errors_have_two(one, other):
    assert failure(one).signature != failure(other).signature


@pytest.mark.parametrize("code", [-11, 139, 245])
def test_a_signal_is_a_crash_through_a_wrapper_too(code):
    assert (failure("chatter", code=code).kind, failure("", code=code).message) == ("crash", "tool: SIGSEGV")


def test_a_refusal_hides_no_sanitizer_report():
    assert failure("no", code=3) is None
    assert failure(ASAN.format(1, "f"), code=3).kind == "crash"


@given(st.binary(), st.binary(), st.integers(-64, 255).filter(lambda code: code not in (0, 3)))
def test_any_output_gives_a_short_printable_message(data, stderr, code):
    message = failures_of(TARGET, data, Outcome(code, stderr=stderr))[0].message
    assert message.isprintable()
    assert len(message) < 200


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (b"===== 1 passed in 9.91s =====", b"==== 1 passed in 10.02s ===="),
        (b"<configparser...x7f0cfa755590>", b"<configparser...x7f11aa7782f0>"),
        (b"run.sh: line 2:   812 Segmentation fault", b"run.sh: line 2: 10443 Segmentation fault"),
        (b"12:00:59 tool[99]: ok", b"12:01:00 tool[100]: ok"),
    ],
)
def test_noise_goes(one, other):
    assert denoised(one, ()) == denoised(other, ())


def test_an_answer_stays():
    answer = b"a.c:3:14: 42 sides, 0x1f, 47.3769"
    assert denoised(answer, ()) == answer
