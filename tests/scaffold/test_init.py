"""The command, as a user runs it."""

import json

import pytest

from fuzzloom.errors import FuzzloomError

CODEC = """
def loads(text): return text
def dumps(value): return value.replace('&', '&&')
"""


def test_init_writes_a_harness_that_finds_a_bug_at_once_in_a_src_layout(project):
    project.write("src/codec/__init__.py", CODEC + "def vague(thing): return thing.part")
    done = project.cli("init", "codec", "--target", "codec")
    assert "loads_then_dumps" in done.stdout
    assert "its parameter thing has no known type" in done.stdout
    assert project.run("fuzz_codec.py", "-runs=50000", "-seed=1").returncode == 77
    assert project.cli("replay", project.findings("codec")[0]).returncode == 1
    project.write("vendored/pyproject.toml", "")
    project.write(
        "vendored/fuzz_theirs.py", (project.root / "fuzz_toy.py").read_text().replace("'toy'", "'theirs'")
    )
    assert list(json.loads(project.cli("list", "--json").stdout)) == ["codec", "toy"]


def test_the_sandbox_holds_in_init_fuzzing_replay_shrinking_and_pytest(project):
    kept = project.write("kept", "precious")
    project.write(
        "mylib.py",
        f"""
        import os
        def greet(name: str) -> None:
            if name != "12":
                os.system("echo " + name + " > " + {str(kept)!r}.replace(" ", "\\\\ "))
        def tidy(days: int) -> None:
            os.remove({str(kept)!r})
        """,
    )
    assert "it would write a file:\n  tidy" in project.cli("init", "it", "--target", "mylib").stdout
    assert project.run("fuzz_it.py", "-runs=2000", "-seed=1").returncode == 77
    (finding,) = project.findings("it")
    assert "fuzzed text does not reach a shell" in project.cli("replay", finding).stdout
    assert project.cli("minimize", finding).returncode == 0
    assert project.run("-m", "pytest", "-q", "fuzz_it.py").returncode == 1
    assert kept.read_text() == "precious"


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("import nothing_like_it", {}, "cannot import mylib: ModuleNotFoundError"),
        ("raise SystemExit(3)", {}, "cannot import mylib: SystemExit"),
        ("LIMIT = 3", {}, "has nothing to call"),
        ("def f(thing): thing.part", {}, "mylib.f: its parameter thing has no known type"),
        (CODEC, {"functions": ["other"]}, "mylib has no function other"),
        (CODEC, {"against": "nowhere"}, "neither a folder nor a requirement"),
        (CODEC, {"against": "."}, "the very mylib that is being fuzzed"),
    ],
)
def test_a_mistake_gets_a_clear_error_and_no_file(scaffold, source, options, message):
    with pytest.raises(FuzzloomError, match=message):
        scaffold.init(source, **options)
    assert not scaffold.file.exists()
    assert not (scaffold.project.root / "seeds").exists()


def test_the_import_runs_in_the_sandbox(scaffold):
    written, source = scaffold.project.root / "written", "def f(a: str): ...\n"
    with pytest.raises(FuzzloomError, match=r"would write a file.*--trust-import"):
        scaffold.init(source + "open('written', 'w')")
    scaffold.init(source + "try: open('written', 'w')\nexcept OSError: pass")
    assert scaffold.findings(1) == []
    scaffold.project.write("mylib.py", source + "open('written', 'w')")
    with pytest.raises(FuzzloomError, match=r"take `sandboxed\(\)` out"):
        scaffold.findings(1)
    assert not written.exists()
    scaffold.file.unlink()
    scaffold.init(trust_import=True)
    assert written.exists()


def test_a_harness_is_never_replaced(scaffold):
    scaffold.file.write_text("mine")
    with pytest.raises(FuzzloomError, match="there already"):
        scaffold.init(CODEC)
    assert scaffold.file.read_text() == "mine"


def test_native_code_is_called_only_if_it_is_named(scaffold):
    source = "from binascii import a2b_hex\n__all__ = ['a2b_hex', 'f']\ndef f(text: str): ..."
    assert "native code" in scaffold.init(source).left_out["mylib.a2b_hex"]
    scaffold.file.unlink()
    assert scaffold.init(functions=["a2b_hex"]).covered == ["mylib.a2b_hex"]
    assert scaffold.findings() == []
