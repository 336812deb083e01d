import re
import sys

import pytest

needs_lean = pytest.mark.skipif(sys.version_info < (3, 12), reason="lean tracing needs sys.monitoring")

BRANCHY = "def classify(data):\n" + "".join(f"    if {n} in data:\n        data += b'x'\n" for n in range(40))
# Enough bytecode for a target to start lean.
BALLAST = "".join(f"def unused{n}(a):\n    return {'a + ' * 100}{n}\n" for n in range(40))
GUARDED = "@fuzzer.pattern(raw=True)\ndef guarded(case): toylib.work(case.data)"


@pytest.mark.parametrize("trace", ["auto", "full"])
def test_a_magic_value_is_solved(project, trace):
    project.library("""
        def work(data):
            sum(range(20000))
            if data[:8] == b"\\x8fMaG1c\\x01\\xfe":
                raise KeyError
    """)
    project.harness("@fuzzer.pattern(raw=True)\ndef guarded(case): toylib.work(case.data)")
    project.seeds(b"12345678")
    assert project.fuzz("-runs=60000", f"--trace={trace}").returncode == 77


@needs_lean
def test_what_lean_tracing_finds_survives_a_merge(project):
    project.library(BRANCHY)
    project.harness("@fuzzer.pattern(raw=True)\ndef any_bytes(case): toylib.classify(case.data)")
    project.fuzz("-runs=20000", "--trace=lean")
    found = project.report()
    assert found["lines_reached"] == 80
    assert found["lean_runs"] > 19000
    (project.root / "pruned").mkdir()
    project.fuzz("-merge=1", "pruned", project.output() / "corpus")
    project.fuzz("-runs=0", "pruned")
    assert project.report()["lines_reached"] == 80


@needs_lean
@pytest.mark.parametrize(("ballast", "starts_lean"), [("", False), (BALLAST, True)], ids=["small", "large"])
def test_only_a_large_target_starts_lean(project, ballast, starts_lean):
    project.library(ballast + "def work(data): pass")
    project.harness(GUARDED)
    project.fuzz("-runs=4096")
    assert (project.report()["lean_runs"] == 4096) == starts_lean


@needs_lean
def test_a_large_target_has_its_magic_value_solved_from_a_seed_that_adds_no_line(project):
    project.library(
        BALLAST
        + "def work(data):\n"
        + "    if data[8:] == b'-the-rest-of-the-seed' and data[:8] == b'\\x8fMaG1c\\x01\\xfe':\n"
        + "        raise KeyError\n"
    )
    project.harness(GUARDED)
    project.seeds(b"a", b"12345678-the-rest-of-the-seed")
    assert project.fuzz("-runs=200000").returncode == 77


def test_libfuzzer_sees_every_branch(project):
    project.library("def work(data):\n" + "".join(f"    if {n} in data: data += b'x'\n" for n in range(9)))
    project.harness(GUARDED)

    def edges(*inputs):
        project.seeds(*inputs)
        return int(re.findall(r"DONE +cov: (\d+)", project.fuzz("-runs=0", "--trace=full").stderr)[0])

    # The entries of two functions, and both ways out of each `if`.
    assert edges(b"x", bytes(range(9))) == 2 + 2 * 9


@needs_lean
def test_lines_that_only_the_first_run_reaches_are_counted(project):
    project.library("table = []\ndef work(data):\n    if not table:\n        table.append(1)\n")
    project.harness(GUARDED)
    project.fuzz("-runs=10")
    assert project.report()["lines_reached"] == 2
