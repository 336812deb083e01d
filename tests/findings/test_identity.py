"""Two bugs are two findings, and one bug is one."""

import pytest

from tests.project import meta_of

ONE_CALL = "@fuzzer.pattern(raw=True)\ndef only(case): toylib.work(case.data)"

TWO_BUGS = {
    "one function": """
        def work(d):
            if d == b"a": return {}["key"]
            if d == b"b": return dict()["key"]
    """,
    "one line": """
        def work(d):
            left, right = ({}, {0: 1}) if d == b"a" else ({0: 1}, {}) if d == b"b" else ({0: 1}, {0: 1})
            return left[0] + right[0]
    """,
    "the same text twice": """
        def work(d):
            if d == b"a": raise ValueError("bad")
            if d == b"b": raise ValueError("bad")
    """,
    "methods of one name": """
        class A:
            def run(self): 1 / 0
        class B:
            def run(self): 1 / 0
        def work(d): {b"a": A().run, b"b": B().run}.get(d, int)()
    """,
    "untraced code": """
        import untraced
        def work(d): {b"a": untraced.first, b"b": untraced.second}.get(d, int)()
    """,
    **{
        f"wrapped, {ending or 'implicitly'}": f"""
        def inner(d):
            if d == b"a": return {{}}[1]
            if d == b"b": return dict()[2]
        def work(d):
            try: inner(d)
            except Exception as error: raise RuntimeError("internal") {ending}
        """
        for ending in ("from error", "from None", "")
    },
    "leaves of one group": """
        def caught(call):
            try: call()
            except Exception as error: return error
        def work(d):
            if d == b"a": raise ExceptionGroup("", [caught(lambda: 1 / 0), caught(lambda: [][0])])
    """,
    "loops in one function": """
        def work(d):
            for _ in range(2):
                while d == b"a": pass
                while d == b"b": pass
    """,
    "deadlocks": """
        import threading
        def work(d):
            lock = threading.Lock()
            lock.acquire()
            if d == b"a": lock.acquire()
            if d == b"b": threading.Event().wait()
    """,
    "deadlocks behind one join": """
        import threading
        def first(): threading.Event().wait()
        def second(): threading.Event().wait()
        def work(d):
            thread = threading.Thread(target={b"a": first, b"b": second}.get(d, int))
            thread.start()
            thread.join()
    """,
    "tasks that wait for ever": """
        import asyncio
        async def first(): await asyncio.Event().wait()
        async def second(): await asyncio.Event().wait()
        def work(d):
            if d in (b"a", b"b"): asyncio.run(first() if d == b"a" else second())
    """,
    "crashes": """
        import ctypes
        def work(d):
            if d == b"a": ctypes.string_at(0)
            if d == b"b": ctypes.string_at(1)
    """,
    "exits": """
        import os
        def work(d):
            if d == b"a": os._exit(0)
            if d == b"b": os._exit(0)
    """,
}

ONE_BUG = {
    "refusals of the standard library": """
        import json
        def work(d):
            if d[:1] in b"abc" and d: json.loads({b"a": "", b"b": "1 2", b"c": '"'}[d])
    """,
    "values in the message": "def work(d): return d.strip() and {}[d]",
    "depths of recursion": """
        def down(n): return down(n - 1) if n else 1 / 0
        def work(d): return d.strip() and down(d[0])
    """,
    "wrappers": """
        def work(d):
            try: d.strip() and 1 / 0
            except ZeroDivisionError as error: raise (KeyError if d == b"a" else OSError)() from error
    """,
    "steps of a loop": """
        def step(n): return sum(range(n))
        def work(d):
            while d.strip():
                step(d[0])
                step(1000 * d[0])
    """,
    "a recursion that takes too long": """
        def grow(n):
            if n < 2: return n
            left = grow(n - 1)
            return left + grow(n - 2)
        def work(d): return d.strip() and grow(d[0])
    """,
}


def messages_for(project, library, patterns=ONE_CALL):
    project.write("untraced.py", "def first(): [][0]\ndef second(): [][0]")
    project.library(library)
    project.harness(patterns)
    project.seeds(b"a", b"b", b"c")
    assert project.fuzz("-runs=0", "--keep-going", "-timeout=1").returncode == 77
    assert all(meta_of(folder)["verified"] for folder in project.findings())
    return [finding["message"] for finding in project.report()["findings"]]


@pytest.mark.parametrize("library", TWO_BUGS.values(), ids=TWO_BUGS)
def test_two_bugs_are_two_findings(project, library):
    assert len(set(messages_for(project, library))) == 2


@pytest.mark.parametrize("library", ONE_BUG.values(), ids=ONE_BUG)
def test_one_bug_is_one_finding(project, library):
    assert len(messages_for(project, library)) == 1


def test_two_asserts_in_one_pattern_are_two_findings(project):
    patterns = """
        @fuzzer.pattern(raw=True)
        def only(case):
            assert toylib.work(case.data) != b"a"
            assert toylib.work(case.data) != b"b"
    """
    assert len(messages_for(project, "def work(d): return d", patterns)) == 2


def test_a_hang_is_named_after_the_loop_that_does_not_end(project):
    library = """
        def work(d):
            while d == b"a":
                n = 0
                while n < 30_000:
                    n += 1
    """
    assert messages_for(project, library) == ["hang (toylib.py:work `while d == b'a'`)"]


def test_line_numbers_are_no_part_of_it(project):
    library = "def work(d): return d.strip() and [][0]"
    messages_for(project, library)
    messages_for(project, "\n\n# moved\n" + library)
    assert len(project.findings()) == 1
