"""What a program prints about its failure: one bug is one finding, and two are two."""

import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzzloom.blackbox.judging.failures import failures_of
from fuzzloom.blackbox.outcome import Outcome
from fuzzloom.blackbox.target import Target

TARGET = Target("tool", ("tool",), ok_exit=(1, 2, 101))

# Each has a line number, an address, a value from the input, a function, and what went wrong.
RUST = (
    "\nthread 'main' ({n}) panicked at src/m.rs:{n}:5:\n{what}: {word}\nstack backtrace:\n"
    "   0: __rustc::rust_begin_unwind\n   1: <usize as core::slice::SliceIndex<[T]>>::index\n   2: m::{f}\n"
)
OLD_RUST = "thread 'main' panicked at '{what} {word}\n left: `{n}`', src/{f}.rs:{n}:5\n"
GO = (
    "panic: {what} {word}\n\ngoroutine {n} [running]:\nruntime.throw(0x{n})\n\t/go/panic.go:{n}\n"
    "main.(*P).{f}(0xc{n}, {{0x1, 0x2}})\n\t/src/m.go:{n} +0x{n}\nmain.main()\n\t/src/m.go:9 +0x1\n"
)
ASSERT = "tool: m.c:{n}: {f}: Assertion `{what}' failed.\n"
JAVA = (
    'Exception in thread "main" java.lang.RuntimeException: {word}\n\tat M.main(M.java:{n})\n'
    "Caused by: java.lang.IllegalStateException: {what} {word}\n\tat M.{f}(M.java:{n})\n\t... 1 more\n"
)
NODE = (
    "/src/m.js:{n}\n  throw e;\n  ^\n\nError: wrapped {word}\n    at main (/src/m.js:{n}:3) {{\n"
    "  [cause]: TypeError: {what} {word}\n      at {f} (/src/m.js:{n}:9)\n}}\n\nNode.js v20.1.0\n"
)
PYTHON = (
    'Traceback (most recent call last):\n  File "/src/m.py", line {n}, in <module>\n    main()\n'
    '  File "/src/m.py", line {n}, in {f}\n    {what}(x)\n    ~~^^\nValueError: {word}\n'
)
ASAN = (
    "=={n}==ERROR: AddressSanitizer: {what} on address 0x{n} at pc 0x{n}\nREAD of size {n}\n"
    "    #0 0x{n} in __interceptor_memcpy ../libsanitizer/i.inc:8\n    #1 0x{n} in {f} /src/m.c:{n}\n\n"
    "SUMMARY: AddressSanitizer: {what} ../libsanitizer/i.inc:8 in __interceptor_memcpy\n"
)
MSAN = "=={n}==WARNING: MemorySanitizer: {what}\n    #0 0x{n} in {f}(char*, int) /src/m.cc:{n}:3\n"
TSAN = "WARNING: ThreadSanitizer: {what} (pid={n})\n  Write of size 4\n    #0 {f} /src/m.c:{n} (m+0x{n})\n"
UBSAN = "{f}.c:{n}:5: runtime error: {what}: {n} + 1 cannot be represented in type 'int'\n"
SANITIZERS = [ASAN, MSAN, TSAN, UBSAN]
FORMATS = [RUST, OLD_RUST, GO, ASSERT, JAVA, NODE, PYTHON, *SANITIZERS]


def printed(form, n=10, word="apple", f="parse", what="broken"):
    return form.format(n=n, word=word, f=f, what=what)


def signatures(text, data="apple", code=1, stream="stderr", **more):
    outcome = Outcome(code, **{stream: text.encode()}, **more)
    return {failure.signature for failure in failures_of(TARGET, data.encode(), outcome)}


def code_of(form):
    return {RUST: 101, OLD_RUST: 101, GO: 2, ASSERT: -6}.get(form, 1)


@pytest.mark.parametrize("form", FORMATS)
def test_a_report_is_known_by_what_and_where_despite_ok_exit(form):
    code = code_of(form)
    first = signatures(printed(form), code=code)
    assert len(first) == 1
    assert first == signatures("chatter\n" + printed(form, n=987, word="pear"), "key=pear;", code)
    assert first == signatures(printed(form), code=code, stream="stdout")
    for other in (printed(form, f="dump"), printed(form, what="wrong")):
        assert len(first | signatures(other, code=code)) == 2


@pytest.mark.parametrize("form", FORMATS)
@pytest.mark.parametrize("code", [0, 1])
def test_an_echo_of_the_input_is_no_finding(form, code):
    text = printed(form)
    assert not signatures(text, text, code)
    assert not signatures(f"cannot read: {text.rstrip()}, sorry", text, code)


@pytest.mark.parametrize("form", FORMATS)
def test_a_report_in_the_input_hides_no_other(form):
    echo, real = printed(form), printed(form, n=77, f="dump", what="wrong")
    assert signatures(real, echo + "apple", code_of(form)) == signatures(real, code=code_of(form))


@pytest.mark.parametrize("form", SANITIZERS)
def test_sanitizer_reports_count_with_exit_0_and_do_not_hide_each_other(form):
    one, other = printed(form), printed(form, f="dump")
    both = signatures(one + other + one, code=0)
    assert len(both) == 2
    assert both == signatures(one, code=0) | signatures(other, code=0)


def test_undefined_behaviour_is_one_finding_however_the_run_ends_and_hides_no_ending():
    report = printed(UBSAN)
    alone = signatures(report, code=0)
    assert alone == signatures(report, code=1) == signatures(report + "no\n", code=2)
    assert signatures(report + "too odd\n", code=5) == alone | signatures("too odd\n", code=5)
    assert signatures(report, code=-11) == alone | signatures("", code=-11)
    assert signatures(report, code=-9, limit="timeout") == alone | signatures("", code=-9, limit="timeout")


def test_each_leak_is_a_finding():
    leak = "{} leak of 9 byte(s) allocated from:\n    #0 0x1 in malloc\n    #1 0x2 in {} m.c:1\n\n"
    leaks = leak.format("Direct", "f") + leak.format("Direct", "g") + leak.format("Indirect", "h")
    summary = "SUMMARY: AddressSanitizer: 27 byte(s) leaked in 3 allocation(s).\n"
    assert len(signatures(f"==1==ERROR: LeakSanitizer: detected memory leaks\n\n{leaks}{summary}")) == 2


def test_a_runtimes_own_words_stay_even_if_the_input_has_them():
    panic = "thread 'main' panicked at m.rs:1:5:\nindex out of bounds: the len is 3 but the index is 7\n"
    assert signatures(panic, "index bounds", 101) == signatures(panic, "", 101)


def python(tmp_path, body):
    """The signatures of a real traceback."""
    script = tmp_path / "tool.py"
    script.write_text(f"import sys, threading, traceback\ndef f(x):\n    return 1 / x + [][x]\n{body}\n")
    done = subprocess.run([sys.executable, "-S", script], capture_output=True, text=True)
    return signatures(done.stderr, code=done.returncode)


WRAPPED = "try:\n    f({})\nexcept Exception as error:\n    raise RuntimeError('no') from error"
GROUP = """errors = [KeyError()]
for x in (0, 1):
    try:
        f(x)
    except Exception as error:
        errors.append(error)
raise ExceptionGroup('all', errors)"""
RECURSION = "def a(n): return b(n)\ndef b(n): return a(n)\n{}(1)"


def test_python_chains_and_groups_are_known_by_their_roots(tmp_path):
    roots = python(tmp_path, "f(0)") | python(tmp_path, "f(1)")
    assert len(roots) == 2
    assert python(tmp_path, WRAPPED.format(0)) | python(tmp_path, WRAPPED.format(1)) == roots
    assert len(python(tmp_path, GROUP) - roots) == 1 == len(python(tmp_path, GROUP)) - 2


def test_runaway_recursion_is_one_finding(tmp_path):
    assert len(python(tmp_path, RECURSION.format("a")) | python(tmp_path, RECURSION.format("b"))) == 1


def test_a_logged_traceback_is_a_refusal_and_a_threads_is_not(tmp_path):
    logged = (
        "def main():\n try: f(0)\n except Exception: traceback.print_exc(); sys.exit('bad input')\nmain()"
    )
    assert not python(tmp_path, logged)
    assert len(python(tmp_path, "threading.Thread(target=f, args=[0]).start()")) == 1


LINES = [line for form in FORMATS for line in printed(form).splitlines(keepends=True)]


@given(st.lists(st.sampled_from(LINES) | st.text(max_size=5), max_size=25), st.sampled_from([0, 1, 5, -6]))
def test_any_jumble_of_reports_gives_short_printable_messages(lines, code):
    for failure in failures_of(TARGET, b"", Outcome(code, stderr="".join(lines).encode())):
        assert failure.message.isprintable()
        assert len(failure.message) < 200


def test_a_run_of_refusals_alone_is_warned_of(blackbox):
    run = blackbox("--ok-exit", 3, sh="exit 3")
    assert (run.code, "every input was refused" in run.report["warnings"][0]) == (0, True)
    assert not blackbox("--ok-exit", 3, sh='grep -q a "$0" || exit 3', seeds="ab").report["warnings"]


@pytest.mark.parametrize("flags", [(), ("--ok-exit", 126, 127)])
@pytest.mark.parametrize("script", ["no-such-program", "seeds/000.txt"])
def test_a_command_that_never_starts_is_an_error(blackbox, flags, script):
    run = blackbox(*flags, sh=script)
    assert (run.code, script in run.report["errors"][0]) == (2, True)


def test_each_report_of_one_run_is_stored_and_replays(blackbox, fuzzloom):
    script = f'printf "{printed(UBSAN)}{printed(UBSAN, f="dump")}"'
    run = blackbox(sh=script)
    assert (run.code, [finding["flaky"] for finding in run.report["findings"]]) == (77, [False, False])
    assert fuzzloom("replay", "crashes", "--", "sh", "-c", script).code == 1


def test_a_panic_is_run_again_for_its_stack(blackbox, monkeypatch):
    monkeypatch.delenv("RUST_BACKTRACE", raising=False)
    script = """printf "thread 'main' panicked at m.rs:1:1:\\nexplicit panic\\n"
        [ -z "$RUST_BACKTRACE" ] || printf 'stack backtrace:\\n   0: m::%s\\n' $(cat "$0"); exit 101"""
    run = blackbox(sh=script, seeds=["f", "g"])
    assert run.messages == [f"sh: exit 101 (panic in m::{name}: explicit panic)" for name in "fg"]
