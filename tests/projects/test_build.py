"""One build, since each takes many seconds. `make clusterfuzz` has the other kinds."""

import subprocess

import pytest

from fuzzloom.cli import main

pytest.importorskip("PyInstaller")

LIBRARY = """
import signal, threading
threading.Thread(target=threading.Event().wait, daemon=True).start()
def work(data):
    if data == b"known": return signal.Signals["width"]  # it fails in code that is no target
    if data == b"later": return importing()
    if data == b"new": return dict()["height"]
    if data[3:] == b"magic".hex().encode(): raise EOFError
def importing():
    import dependency
"""


def test_a_built_target_runs_alone_and_knows_what_was_accepted(project, tmp_path):
    project.library(LIBRARY)
    project.harness("@fuzzer.pattern(raw=True)\ndef only(case): toylib.work(case.data)")
    project.write("dependency.py", "[].pop()")
    project.seeds(b"known", b"later")
    project.fuzz("-runs=0", "--keep-going")
    project.cli("accept", project.output(), "--reason", "as documented")
    mine = project.write("mine/fuzz_toy.dict", '"my words"')
    assert "not written by fuzzloom" in project.cli("build", "-o", mine.parent).stderr
    quick = {"PYINSTALLER_ZLIB_COMPRESSION_LEVEL": "0", "SANITIZER": "address"}
    assert project.cli("build", "-o", tmp_path / "out", env=quick).returncode == 0
    assert "LD_PRELOAD" not in (tmp_path / "out/fuzz_toy").read_text()  # it is pure Python
    project.root.rename(tmp_path / "gone")

    def run(*arguments):
        command = [tmp_path / "out/fuzz_toy", *arguments]
        settings = {"PATH": "/usr/bin:/bin", "TMPDIR": str(tmp_path)}
        return subprocess.run(command, cwd=tmp_path, env=settings, capture_output=True, text=True)

    assert "Done 4 runs" in run("-runs=4", "-seed=1").stderr
    run("-runs=3000", "-seed=1", "--keep-going", "--report=report.json")
    assert "EOFError" in (tmp_path / "report.json").read_text()
    for name in "known", "later", "new":
        (tmp_path / name).write_text(name)
    assert run("known", "later").returncode == 0
    crashed = run("new")
    assert (crashed.returncode, 'dict()["height"]' in crashed.stdout) == (77, True)


def test_a_plain_harness_keeps_its_name_and_no_target_replaces_another(project, monkeypatch, capsys):
    monkeypatch.setattr("fuzzloom.project.ossfuzz.target.freeze", lambda *arguments: None)
    monkeypatch.chdir(project.root)
    files = ["a/$(x)_fuzzer.py", "b/$(x)_fuzzer.py"]
    for file in files:
        project.write(file, "import atheris\natheris.Setup([], len)\natheris.Fuzz()")
    assert main(["build", "-o", "out", *files]) == 2
    shown = capsys.readouterr()
    assert (shown.out, "rename one" in shown.err) == ("built out/__x__fuzzer\n", True)
