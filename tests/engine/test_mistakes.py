import pytest

from tests.project import PATTERNS

GOOD = "@fuzzer.pattern()\ndef fine(case): toylib.work(b'')\n"


def assert_explained(project, done, cause):
    assert done.returncode == 2
    assert cause in done.stderr
    assert "Traceback" not in done.stderr
    assert project.findings() == []


@pytest.mark.parametrize(
    ("patterns", "cause"),
    [
        ("@fuzzer.pattern(weight=0)\ndef p(case): pass", "weight of pattern p"),
        ("@fuzzer.pattern\ndef p(case): pass", "with the parentheses"),
        (GOOD + GOOD, "duplicate pattern fine"),
        ("", "has no pattern"),
        ("import not_installed_here", "needs the library not_installed_here"),
        ("@fuzzer.pattern()\ndef p(case): case.integer(5, 1)", "fuzz_toy.py, line 8: case.integer(5, 1)"),
        (GOOD + "@fuzzer.mutator()\ndef broken(data, rng): 1 / 0", "mutator broken raised ZeroDivisionError"),
        (GOOD + "@fuzzer.mutator()\ndef broken(data, rng): return 'text'", "must return bytes"),
        (GOOD + "@fuzzer.mutator()\ndef broken(data, rng): toylib.spin()", "a mutator of the harness hangs"),
        (GOOD + "@fuzzer.mutator('other')\ndef lost(data, rng): pass", "names the pattern other"),
    ],
)
def test_a_mistake_in_the_harness(project, patterns, cause):
    project.harness(patterns)
    assert_explained(project, project.fuzz("-runs=100", "-timeout=2"), cause)


@pytest.mark.parametrize(
    ("argument", "cause"),
    [
        ("-runs", "-runs=1"),
        ("-runs=many", "whole number"),
        ("nowhere", "no file or folder"),
        ("-dict=no", "no"),
    ],
)
def test_a_mistake_on_the_command_line(project, argument, cause):
    assert_explained(project, project.fuzz(argument), cause)


def test_nothing_instrumented(project):
    project.write(
        "fuzz_toy.py", f"from fuzz_common import Fuzzer\nfuzzer = Fuzzer('toy')\n{PATTERNS}\nfuzzer.main()"
    )
    assert_explained(project, project.fuzz("-runs=1"), "nothing is instrumented")


def test_a_folder_that_cannot_be_written(project):
    assert_explained(
        project, project.fuzz(env={"FUZZLOOM_DIR": "toylib.py/out"}), "cannot write to the folder"
    )


def test_no_atheris(project):
    assert_explained(project, project.fuzz(env=project.without_atheris()), "fuzzing needs Atheris")
