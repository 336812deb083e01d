"""Where a command hangs or dies in silence."""

import subprocess
import sys
from contextlib import closing

import pytest

from fuzzloom.blackbox.judging.failures import failures_of
from fuzzloom.blackbox.locating import dumps, ptrace
from fuzzloom.blackbox.outcome import run_one
from fuzzloom.blackbox.running.command import CommandRunner
from fuzzloom.blackbox.target import Target
from fuzzloom.isolation.limits import Limits

pytestmark = pytest.mark.skipif(not ptrace.SUPPORTED, reason="places are read on x86-64 Linux")

C = r"""
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>
#define APART __attribute__((noinline))
volatile long count;
char *volatile nothing;
pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
APART void step(long n) { while (n--) count++; }
APART void scan(long n) { for (;;) step(n); }
APART void skip(long n) { for (;;) step(n + 1); }
APART void nap(long n) { for (;;) usleep(n); }
APART void relock(void) { pthread_mutex_lock(&lock); pthread_mutex_lock(&lock); count++; }
APART void store(void) { *nothing = 1; }
APART void measure(void) { count = strlen(nothing); }
APART long odd(long);
APART long even(long n) { step(1); return odd(n + 1) + count; }
APART long odd(long n) { return even(n + 1) + count; }
int main(void) {
    char what; long n = 0;
    if (scanf("%c %ld", &what, &n) < 1) return 0;
    if (what == 'a') scan(n);
    if (what == 'b') skip(n);
    if (what == 'n') nap(n);
    if (what == 'l') relock();
    if (what == 's') store();
    if (what == 'm') measure();
    if (what == 'r') count = n ? odd(0) : even(0);
    return 0;
}
"""
PYTHON = """
import _thread, ctypes, sys
def step(n):
    for _ in range(n):
        pass
def scan(what, n):
    while what == "a":
        step(n)
    while what == "b":
        step(n)
def lock(what):
    held = _thread.allocate_lock()
    held.acquire()
    if what == "l":
        held.acquire()
    if what == "w":
        held.acquire(True)
what, n = sys.stdin.read().split()
scan(what, int(n))
lock(what)
ctypes.string_at(0)
"""


def causes(argv, inputs, seconds=0.5):
    target = Target("tool", tuple(map(str, argv)), limits=Limits(seconds, 0))
    with closing(CommandRunner(target)) as runner:
        outcomes = [run_one(runner, data.encode()) for data in inputs]
    return [failure.cause for outcome in outcomes for failure in failures_of(target, b"", outcome)]


def build(folder, *flags):
    (folder / "tool.c").write_text(C)
    subprocess.run(["cc", *flags, "-pthread", folder / "tool.c", "-o", folder / "tool"], check=True)
    return folder / "tool"


def test_a_native_hang_is_named_after_the_call_that_never_returns(tmp_path):
    assert causes([build(tmp_path, "-O2")], ["a 1", "a 100000", "b 100000", "n 10", "n 900000", "l"]) == [
        *["tool spins in scan < main"] * 2,
        "tool spins in skip < main",
        *["tool sleeps in nap < main"] * 2,
        "tool waits for a lock in relock < main",
    ]


@pytest.mark.parametrize("flags", [["-O0", "-g"], ["-O2"], ["-O2", "-s"], ["-O1", "-no-pie"]])
def test_silent_crashes_are_told_apart_through_a_wrapper(tmp_path, flags):
    wrapped = ["sh", "-c", '"$0"; exit $?', build(tmp_path, *flags)]
    store, again, measure, even, odd = causes(wrapped, ["s 1", "s 2", "m", "r 0", "r 1"], seconds=30)
    assert (store, even) == (again, odd)
    assert len({store, measure, even}) == 3


def test_python_hangs_and_crashes_are_named_by_their_source(tmp_path):
    (tmp_path / "t.py").write_text(PYTHON)
    argv = [sys.executable, "-IS", tmp_path / "t.py"]
    assert causes(argv, ["a 1", "a 100000", "b 9", "l 0", "w 0"], seconds=1.5) == [
        *["python spins in t.py:scan < t.py:<module>: while what == 'a': step(n)"] * 2,
        "python spins in t.py:scan < t.py:<module>: while what == 'b': step(n)",
        "python waits for a lock in t.py:lock < t.py:<module>: held.acquire()",
        "python waits for a lock in t.py:lock < t.py:<module>: held.acquire(True)",
    ]
    assert causes(argv, ["c 0"], seconds=30) == ["python in t.py:<module>: ctypes.string_at(0)"]


def test_the_stuck_program_of_a_script_is_named():
    script = """read what; case $what in
        a) sleep 99;; b) while :; do :; done;; *) while sleep $what; do :; done; esac"""
    asleep, spinning, fast, slow = causes(["sh", "-c", script], ["a", "b", "0.01", "0.1"])
    assert (asleep.startswith("sleep sleeps"), spinning.endswith("sh spins")) == (True, True)
    assert fast == slow not in (asleep, spinning)


def test_without_ptrace_a_failure_is_still_reported(tmp_path, monkeypatch):
    def refuse(*_):
        raise PermissionError

    monkeypatch.setattr(ptrace, "_request", refuse)
    assert causes([build(tmp_path)], ["a 1", "l", "s"]) == ["tool spins", "tool waits for a lock", ""]


def test_java_and_go_dumps_name_what_lasts():
    java = '"main" #1 prio=5\n   java.lang.Thread.State: RUNNABLE\n{}\tat M.loop(M.java:3)\n\n'
    seen = [java.format(top) for top in ("\tat M.step(M.java:9)\n", "\tat java.util.List.add(L.java:1)\n")]
    assert dumps.java_places(seen, spins=True) == {"M.loop"}
    go = "goroutine 7 [chan receive, 2 minutes]:\nruntime.gopark(0x1)\n\t/p.go:4\nmain.take()\n\t/m.go:9\n\n"
    assert dumps.go_places(go, spins=False) == {"chan receive in main.take"}
