"""One run finds a bug of each kind. Then its findings are read, shrunk and exported, as a user would."""

import shutil
import time

import pytest

from fuzzloom.findings.checking.triage import minimize
from fuzzloom.findings.execution.executor import run_last
from fuzzloom.findings.execution.harness_executor import HarnessExecutor
from fuzzloom.findings.export.writer import exported
from fuzzloom.findings.folder import read_finding
from fuzzloom.findings.store import store
from fuzzloom.harness.tags import tag_for
from fuzzloom.isolation.limits import Limits
from tests.harness.running import encoded, harness_of, step
from tests.project import Project

LIBRARY = """
import ctypes, dataclasses, threading

BUGGY = True

@dataclasses.dataclass
class Leg:
    name: str
    length: int

def total(legs):
    lengths = [leg.length for leg in legs if leg.length < 1000 or not BUGGY]
    legs.clear()
    return sum(lengths)

def look_up(text):
    if BUGGY and text.startswith("'''\\n\\x1b"):
        raise KeyError(text)

def spin(count):
    while BUGGY and count >= 3:
        pass

def in_a_thread(number):
    if BUGGY and number > 20:
        threading.Thread(target=lambda: 1 / 0).start()

def crash(numbers):
    if BUGGY and len(numbers) > 1 and numbers[1] > 2:
        ctypes.string_at(0)
"""
PATTERNS = """
from fuzz_common import register_builder

class Opaque:
    def __init__(self, size): self.size = size

register_builder(Opaque, lambda draws: Opaque(draws.integer(0, 200)))

@fuzzer.pattern()
def test_totals(case: Case, legs: list[toylib.Leg]):
    expected = sum(leg.length for leg in legs)
    case.equal(toylib.total(legs), expected, "the total is the sum")

@fuzzer.pattern()
def looks_up(case: Case, text: str):
    toylib.look_up(text)

@fuzzer.pattern()
def spins(case, count: int):
    case.note(doubled=2 * count)
    toylib.spin(count)

@fuzzer.pattern()
def crashes(numbers: list[int]):
    toylib.crash(numbers)

@fuzzer.pattern()
def opaque(thing: Opaque):
    assert thing.size < 100 or not toylib.BUGGY

@fuzzer.pattern()
def threads(number: int):
    toylib.in_a_thread(number)

@fuzzer.machine()
class Counter:
    def __init__(self): self.count = 0
    async def add(self, amount: int): self.count += amount
    def check(self, case): case.check(self.count < case.integer(5, 9) or not toylib.BUGGY, "it stays low")
"""
SEEDS = {
    "test_totals": b"\1x\0\5\1name\0" + encoded(int, 70_000),
    "looks_up": encoded(str, "'''\n\x1b[2J"),
    "spins": encoded(int, 4),
    "crashes": encoded(list[int], [7, 8, 9]),
    "threads": encoded(int, 50),
    "opaque": b"\xc0",
    "Counter": step(0, 3) + step(1) + b"\3" + step(0, 20) + step(1) + b"\2",
}
SHOWN = {
    "invariant-the-total": "legs = [Leg(name='', length=1000)]",
    "exception-keyerror": "text = \"'''\\n\\x1b\"",
    "exception-zero": "number = 21",
    "timeout": "count = 4",
    "crash": "numbers = [0, 3]",
    "exception-assertion": "thing = <Opaque size=100>",
    "invariant-it-stays": "machine.add(amount=5)\n    machine.check()\n        integer = 5",
}


@pytest.fixture(scope="module")
def fuzzed(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("readable") / "my project")
    project.library(LIBRARY)
    project.harness(PATTERNS)
    project.seeds(*(tag_for(name) + payload for name, payload in SEEDS.items()))
    return project, project.fuzz("--keep-going", "-runs=0", "-timeout=1")


def folder(project, start):
    return next(each for each in project.findings() if each.name.startswith(start))


def test_the_console_replay_and_the_page_show_the_shrunk_values(fuzzed):
    project, done = fuzzed
    replayed = project.cli("replay", project.output()).stdout
    project.cli("report")
    page = (project.output().parent / "report.html").read_text().replace("&#39;", "'").replace("&#34;", '"')
    for shown in SHOWN.values():
        assert f"\n    {shown}\n" in done.stderr, done.stderr
        assert f"\n    {shown}\n" in replayed
        assert shown.replace("\n    ", "\n").replace("<", "&lt;").replace(">", "&gt;") in page
    assert "doubled.txt:\n    8\n" in replayed
    assert "\x1b" not in done.stderr + replayed + page


def test_a_hang_shrinks_too(fuzzed):
    project, _ = fuzzed
    copy = shutil.copytree(folder(project, "timeout"), project.root / "copy" / "hang")
    assert project.cli("minimize", copy).returncode == 0
    assert (copy / "drawn").read_text() == "count = 3\n"


def test_exported_tests_fail_until_the_bugs_are_fixed(fuzzed):
    project, _ = fuzzed
    needing_the_kit, harness = [], project.root / "fuzz_toy.py"
    (project.root / "tests").mkdir()
    for number, start in enumerate(SHOWN):
        file = project.root / "tests" / f"test_{number}.py"
        file.write_text(exported(read_finding(folder(project, start)), harness, file, Limits()))
        needing_the_kit += [start] * ("fuzz_common" in file.read_text() or "fuzzloom" in file.read_text())
    assert needing_the_kit == ["exception-zero", "exception-assertion"]

    def outcome():
        plain = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        return project.run("-P", "-m", "pytest", "-q", "--tb=line", "tests", env=plain).stdout

    failing = outcome()
    for text in ("7 failed in", "the total is the sum", "KeyError", "hang", "code -11", "it stays low"):
        assert text in failing
    try:
        project.library(LIBRARY.replace("BUGGY = True", "BUGGY = False"))
        assert "7 passed in" in outcome()
        project.cli("export", folder(project, "exception-keyerror"), "-o", "new/test_fixed.py")
        assert "looks_up(text=" in (project.root / "new/test_fixed.py").read_text()
    finally:
        project.library(LIBRARY)


def test_an_exported_test_takes_a_refusal_for_a_fix(project):
    library = "class Bad(Exception): pass\ndef first(text): {}\ndef second(text): {}\n"
    project.library(library.format("text[9]", "{}[text]"))
    patterns = """
        from fuzz_common import Refusal

        @fuzzer.pattern()
        def by_rule(case, text: str):
            with case.allow(Refusal):
                toylib.first(text)

        @fuzzer.pattern()
        def by_the_fuzzer(text: str):
            toylib.second(text)
    """
    harness = project.harness(patterns, settings=", allow=[toylib.Bad]")
    project.fuzz("--keep-going", "-runs=0")
    for number, found in enumerate(project.findings()):
        file = project.root / f"test_{number}.py"
        file.write_text(exported(read_finding(found), harness, file, Limits()))
        assert "assert_passes" not in file.read_text()
    arguments = "-m", "pytest", "-q", "--no-fuzzloom"
    assert "2 failed in" in project.run(*arguments).stdout
    project.library(library.format("raise ValueError", "raise Bad"))
    assert "2 passed in" in project.run(*arguments).stdout


def test_export_keeps_a_file_that_is_not_its_own_and_takes_one_finding(fuzzed):
    project, _ = fuzzed
    done = project.cli("export", folder(project, "crash"), "-o", "toylib.py")
    assert (done.returncode, "was not written by fuzzloom" in done.stderr) == (2, True)
    assert "holds 7 findings: name one" in project.cli("export", project.output()).stderr


def shrunk(body, data, folder):
    executor = HarnessExecutor(harness_of(body))
    (occurrence,) = run_last(executor, [data], Limits()).occurrences
    stored = store(folder, occurrence, executor.origin(Limits()))
    minimize(executor, stored, 30, Limits())
    return (stored / "drawn").read_text()


def test_a_target_that_keeps_state_still_shrinks(tmp_path):
    calls = []

    def once(case):
        calls.append(case.data)
        assert len(calls) > 1 or b"x" not in case.data

    assert shrunk(once, b"one x two", tmp_path) == "data = b'x'\n"


def test_a_try_that_is_kept_waiting_still_counts(tmp_path):
    def pattern(number: int):
        time.sleep(0.3 * (number == 21))
        assert number <= 20

    assert shrunk(pattern, encoded(int, 50), tmp_path) == "number = 21\n"
