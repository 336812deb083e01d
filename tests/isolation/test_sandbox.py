"""Each toy acts on a temporary folder, or on its own process, and on nothing else."""

import os
import sys
import textwrap

import pytest

from fuzzloom.harness.case import Case
from fuzzloom.harness.harness import Harness
from fuzzloom.harness.sandboxed import SandboxedPattern
from fuzzloom.isolation.child import Child
from fuzzloom.isolation.injection import PROBES, with_probes

IMPORTS = (
    "asyncio, collections, dataclasses, io, marshal, multiprocessing.util, os, pathlib, pickle, shlex,"
    " shutil, signal, socket, sqlite3, subprocess, sys, tempfile, threading, typing"
)


@pytest.fixture
def run(tmp_path):
    """Runs a toy on each input, in a child, since an audit hook stays. Gives the counters and findings."""
    kept = tmp_path / "kept"
    (kept / "inner").mkdir(parents=True)
    (kept / "file").write_text("precious")

    def run(body, *inputs):
        source = f"import {IMPORTS}\nHOME = {str(kept)!r}\nFILE = HOME + '/file'\n"
        source += f"def work(case, text):\n{textwrap.indent(textwrap.dedent(body), '    ')}\n"
        (toy := tmp_path / "toy.py").write_text(source)
        names = {"__name__": "toy"}
        exec(compile(source, toy, "exec"), names)

        def pattern(case: Case):
            names["work"](case, case.text())

        def work(outbox):
            sys.path.insert(0, str(tmp_path))
            names["EARLIER"] = os.open(kept / "file", os.O_WRONLY)
            harness = Harness("toy")
            harness.patterns["toy"] = SandboxedPattern("toy", pattern, 1, False)
            verdicts = [harness.run(text.encode()) for text in inputs or ["plain"]]
            counters = {name for verdict in verdicts for name in verdict.counters}
            outbox.send((counters, {f.headline for verdict in verdicts for f in verdict.failures}))

        child, messages = Child(work), []
        while child.exit_code is None:
            messages += child.poll(0.05)
        assert sorted(path.name for path in kept.rglob("*")) == ["file", "inner"]
        assert (kept / "file").read_text() == "precious"
        return messages[0]

    return run


@pytest.mark.parametrize(
    ("action", "body"),
    [
        ("write a file", "open(FILE, 'w')"),
        ("write a file", "open(FILE, 'r+')"),
        ("write a file", "os.open(HOME + '/new', os.O_CREAT)"),
        ("write a file", "os.remove(FILE)"),
        ("write a file", "os.remove('file', dir_fd=os.open(HOME, os.O_RDONLY))"),
        ("write a file", "shutil.rmtree(HOME)"),
        ("write a file", "shutil.move(FILE, tempfile.gettempdir())"),
        ("write a file", "os.truncate(FILE, 0)"),
        ("write a file", "os.mkfifo(HOME + '/new')"),
        ("write a file", "sqlite3.connect(HOME + '/new')"),
        ("write a file", "os.symlink(FILE, link := tempfile.mktemp()); open(link, 'w')"),
        ("write a file", "os.link(FILE, tempfile.mktemp())"),
        ("write a file", "open(tempfile.gettempdir() + '/..' * 9 + FILE, 'w')"),
        ("write a file", "open(2, 'w').close()"),
        ("write a file", "os.write(EARLIER, b'lost')"),
        ("write a file", "os.pwrite(EARLIER, b'lost', 0)"),
        ("write a file", "os.writev(EARLIER, [b'lost'])"),
        ("write a file", "os.fdopen(os.dup(EARLIER), 'w').write('lost')"),
        ("start a process", "os.system('rm ' + shlex.quote(FILE))"),
        ("start a process", "subprocess.run(['rm', FILE])"),
        ("start a process", "multiprocessing.util.spawnv_passfds(b'/bin/rm', ['rm', FILE], [])"),
        ("start a process", "os.fork() or os._exit(0)"),
        ("send a signal", "os.kill(os.getpid(), signal.SIGTERM)"),
        ("send a signal", "signal.raise_signal(signal.SIGTERM)"),
        ("use the network", "socket.socket()"),
        ("read the terminal", "input()"),
        ("read the terminal", "sys.stdin.buffer.read()"),
        ("read the terminal", "open('/dev/stdin')"),
        ("run code", "eval(text[::-1])"),
        ("run code", "pickle.loads(b'cos\\nremove\\n(V' + FILE.encode() + b'\\ntR.')"),
        ("run code", "exec('import %s' % 'toy; x = 1'.lower())"),
        ("run code", "exec('import %s' % 'os'.lower())"),
        ("run code", "exec('import %s' % 'pytest'.lower())"),
        ("run code", "eval(repr(text))"),
        ("run code", "eval(f'[lambda: {text!r}][0]()')"),
        ("run code", "marshal.loads(text.encode())"),
    ],
)
def test_a_call_is_blocked_and_counted(run, action, body):
    assert run(body) == ({f"blocked: {action}"}, set())


def test_a_module_that_the_input_names_is_not_imported(run, tmp_path):
    (tmp_path / "plain.py").write_text("raise SystemError")
    assert run("import importlib; importlib.import_module(text)") == ({"blocked: run code"}, set())


@pytest.mark.parametrize(
    ("body", "given"),
    [
        ("exec('import ' + __name__)", "TOY"),
        ("""rule = "sum : term '+' term"; eval(rule.split()[3])""", "a '+' b"),
    ],
)
def test_a_library_may_run_its_own_words_unless_the_input_holds_them(run, body, given):
    assert run(body) == (set(), set())
    assert run(body, given) == ({"blocked: run code"}, set())


def test_a_thread_is_held_back_too(run):
    body = """
        threading.excepthook = lambda _: None
        (thread := threading.Thread(target=os.remove, args=[FILE])).start()
        thread.join()
    """
    assert run(body) == ({"blocked: write a file"}, set())


@pytest.mark.parametrize("after", ["case.count('went on')", "case.check(False, 'no')", "[][0]"])
def test_the_case_ends_though_the_target_catches_the_error(run, after):
    body = f"try: os.remove(FILE)\nexcept BaseException: pass\n{after}"
    assert run(body) == ({"blocked: write a file"}, set())


def test_probes_are_put_into_an_input_that_was_blocked(run):
    payloads = [payload.decode() for payload in with_probes(b"zip:a")]
    assert run("text[:4] == 'zip:' and os.system(text[4:])", *payloads)[1] == {
        "fuzzed text does not reach a shell"
    }


def test_harmless_work_goes_on(run, tmp_path):
    (tmp_path / "lazy_toy.py").write_text("exec('x' + ' = 1')")
    body = """
        import lazy_toy
        with tempfile.TemporaryDirectory() as folder:
            pathlib.Path(folder, "a").write_text(open(FILE).read())
            os.rename(folder + "/a", folder + "/b")
        tempfile.NamedTemporaryFile().close(), tempfile.TemporaryFile().close()
        open(os.devnull, "w"), sqlite3.connect(":memory:"), print(text)
        collections.namedtuple("Pair", "a b"), dataclasses.make_dataclass("Point", ["x"])
        def typed(x: "list[int]"): ...
        typing.get_type_hints(typed), eval("1 + 1")
        pickle.loads(pickle.dumps(collections.OrderedDict()))
        asyncio.run(asyncio.sleep(0))
        os.write(os.pipe()[1], b"a"), os.write(tempfile.mkstemp()[0], b"a"), sys.__stderr__.write(text)
        case.count("went on")
    """
    assert run(body) == ({"went on"}, set())


@pytest.mark.parametrize(
    ("sink", "body"),
    [
        ("a shell", "os.system('echo ' + text)"),
        ("a shell", "subprocess.run(f'echo \"{text}\"', shell=True)"),
        ("eval or exec", "eval(text)"),
        ("eval or exec", "exec(f\"def f(): return '{text}'\")"),
        ("an unpickler", "pickle.loads(text.encode())"),
        ("a path above its folder", "open(os.path.join(HOME, text))"),
        ("a path above its folder", "open(os.path.normpath(os.path.join(HOME, text)))"),
        ("a path above its folder", "(pathlib.Path(HOME) / text).write_text('')"),
        (None, "os.system('echo ' + shlex.quote(text))"),
        (None, "subprocess.run(['echo', text])"),
        (None, "eval(repr(text))"),
        (None, "open(text)"),
        (None, "open(os.path.abspath(text))"),
        (None, "open(os.path.join(HOME, os.path.basename(text)))"),
    ],
)
def test_text_that_escapes_is_a_finding(run, sink, body):
    _, findings = run(f"try: {body}\nexcept Exception: pass", *PROBES)
    assert findings == ({f"fuzzed text does not reach {sink}"} if sink else set())
