"""Plain Atheris harnesses, unchanged, through each command."""

import json

import pytest

from tests.project import meta_of

LIBRARY = """
import hashlib
SECRET = "key-\\u20ac" + hashlib.sha1(b"secret").hexdigest()[:8]

def check(name, size, rest):
    if name == SECRET:
        if size == 48879:
            if rest.startswith("end"):
                raise KeyError(name)

def work(data):
    if data[:4] == b"\\nBAD":
        raise ValueError(data)
"""
PROVIDER = """
import sys
import atheris
import toylib

def TestOneInput(data):
    fdp = atheris.FuzzedDataProvider(data)
    name = fdp.ConsumeUnicodeNoSurrogates(fdp.ConsumeIntInRange(0, 1024))
    size = fdp.ConsumeIntInRange(0, 100000)
    toylib.check(name, size, fdp.ConsumeString(sys.maxsize))

def main():
    atheris.instrument_all()
    atheris.Setup(sys.argv, TestOneInput, enable_python_coverage=True)
    atheris.Fuzz()

if __name__ == "__main__":
    sys.exit(main())
"""
TOP_LEVEL = """
import sys, atheris
with atheris.instrument_imports(include=["toylib"]):
    import toylib
atheris.Setup(sys.argv, toylib.work)
atheris.Fuzz()
"""


@pytest.fixture
def plain(project):
    project.library(LIBRARY)
    project.write("fuzz_toy.py", TOP_LEVEL)
    return project


def test_operands_pass_through_the_provider_and_the_finding_goes_back_to_atheris(plain):
    plain.write("fuzz_toy.py", PROVIDER)
    assert plain.cli("fuzz", "fuzz_toy.py", "-seed=1", "-runs=20000").returncode == 77
    (finding,) = plain.findings()
    replayed = plain.cli("replay", finding)
    assert replayed.returncode == 1
    assert "size = 48879\n" in replayed.stdout
    assert "'key-€e5e9fa1b'\n" in replayed.stdout
    plain.write("fuzz_toy.py", PROVIDER.replace("atheris.instrument_all()", ""))  # it takes seconds
    assert "KeyError: 'key-€e5e9fa1b'" in plain.run("fuzz_toy.py", finding / "input").stdout


def test_a_campaign_then_the_commands_on_its_finding(plain):
    plain.seeds(b"#pattern=work\n\nBAD", b"\nBAD and more")  # the first is no tag here, and passes
    assert plain.cli("run", "--time", "60s", "--flag=-runs=300").returncode == 77
    (finding,) = plain.findings()
    assert meta_of(finding)["harness"] == "fuzz_toy.py"
    assert not any(b"#pattern=work\n#" in file.read_bytes() for file in plain.output().glob("corpus/*"))
    assert plain.cli("minimize", finding).returncode == 0
    assert (finding / "input").read_bytes() == b"\nBAD"
    # Named on the command line, pytest would import the file itself, and start fuzzing.
    assert "2 failed, 1 passed" in plain.run("-m", "pytest", "-q", "fuzz_toy.py").stdout
    assert plain.cli("accept", finding, "--reason", "planted").returncode == 0
    assert plain.cli("corpus").returncode == 0


def test_it_stays_inside_its_blocks_and_its_own_mutators_and_flags_count(plain):
    plain.write(
        "fuzz_toy.py",
        """
        import os, pickle, sys, tempfile
        from atheris import Fuzz, Setup, instrument_func
        import atheris

        class Mine: pass

        def mutate(data, max_size, seed):
            open(f"mutated-{max_size}", "w").close()
            return atheris.Mutate(data, max_size)

        def cross(first, second, max_size, seed):
            open("crossed", "w").close()
            return (first + second)[:max_size]

        @instrument_func
        def test_one(data):
            assert os.path.isdir(folder) and pickle.dumps(Mine()) and len(data) <= 20

        with tempfile.TemporaryDirectory(dir=".") as folder:
            Setup([*sys.argv, "-max_len=20"], test_one, custom_mutator=mutate, custom_crossover=cross)
            Fuzz()
        """,
    )
    assert plain.cli("fuzz", "toy", "-seed=1", "-runs=2000").returncode == 0
    assert (plain.root / "mutated-20").exists()
    assert (plain.root / "crossed").exists()


@pytest.mark.parametrize(
    ("imports", "targets"),
    [
        ("import toylib, json", ["toylib"]),
        ("import toylib\natheris.instrument_all()", ["toylib", "helper"]),
        (
            "with atheris.instrument_imports(): import toylib, html.parser",
            ["toylib", "helper", "html.parser"],
        ),
        ("with atheris.instrument_imports(exclude=['helper']): import toylib", ["toylib"]),
        ("with atheris.instrument_imports(include=['helper']): import toylib", ["helper"]),
        ("import io, json", ["json"]),
        ("import io", ["harness_fuzz_toy"]),
    ],
)
def test_what_is_traced(plain, imports, targets):
    plain.library("import helper")
    plain.write("helper.py", "")
    plain.write("fuzz_toy.py", f"import atheris\n{imports}\natheris.Setup([], len)\natheris.Fuzz()")
    show = "import sys, json, pathlib; from fuzzloom.adapters.loading import load_harness as load;"
    done = plain.run("-c", show + "print(json.dumps(load(pathlib.Path('fuzz_toy.py')).targets.names))")
    assert sorted(json.loads(done.stdout)) == sorted(targets)
