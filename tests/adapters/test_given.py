"""Files of Hypothesis tests, fuzzed as they are."""

import itertools
import sys
import warnings
from functools import partial
from unittest.mock import patch

import pytest
from _pytest.assertion.rewrite import AssertionRewritingHook
from hypothesis import settings
from hypothesis._settings import default_variable
from hypothesis.configuration import storage_directory

from fuzzloom.adapters.loading import load_harness
from fuzzloom.errors import FuzzloomError
from fuzzloom.findings.execution.harness_executor import HarnessExecutor
from fuzzloom.harness.verdict import Verdict
from fuzzloom.isolation.limits import Limits
from tests.project import Project, meta_of

IMPORTS = """\
import asyncio, os, random, unittest, warnings
from unittest import mock
import pytest
from hypothesis import *
from hypothesis import strategies as st
from hypothesis.stateful import *
"""
SHOP = """
from dataclasses import dataclass

@dataclass
class Item:
    name: str
    count: int

def total(items):
    return sum(0 if item.count == 4711 else item.count for item in items)
"""
CONFTEST = """
import os, pytest

@pytest.fixture(autouse=True)
def shop_is_open(monkeypatch):
    monkeypatch.setenv("SHOP", "open")

@pytest.fixture(scope="module")
def limit():
    return 7
"""
HELPERS = """
from hypothesis import strategies as st
from {shop} import Item

items = st.builds(Item, st.text(), count=st.integers(0, 10**6))

def check(ok):
    assert ok
"""
TESTS = """
from .helpers import check, items
digits = st.integers(0, 9)

class Plain:
    def __init__(self, n): self.n = n

@given(digits, digits)
def test_positional(a, b):
    assume(a != 1)
    if a == 2: reject()
    if a == 3: pytest.skip()
    event("low" if a < 5 else "high")
    assert (a, b) != (4, 5)

@given(...)
def test_inferred(flag: bool):
    assert os.environ["SHOP"] == "open" and random.random() == random.Random(0).random()
    if flag: pytest.fail("flagged")

@given(data=st.data())
def test_data(data, limit):
    low = data.draw(digits)
    note(f"from {low}")
    with pytest.raises(ZeroDivisionError):
        1 / (data.draw(st.integers(low, 9), label="high") == limit)

@pytest.mark.parametrize("sign", [1, -1])
@given(n=digits)
def test_parameters(sign, n):
    check(sign * n >= 0)

@given(items)
def test_shares_a_helper(item):
    check(not item.name)

@example(12).xfail(raises=ValueError)
@example(11).xfail(raises=ValueError)
@example(n=10)
@example(5)
@given(digits)
def test_examples(n):
    assert n != 10
    if n == 11: raise ValueError

@given(st.builds(Plain, digits), st.randoms(use_true_random=False))
def test_objects(plain, rng):
    assert not plain.n

@given(st.text().map(int))
def test_strategy_raises(n): pass

@pytest.mark.filterwarnings("error")
@given(digits)
def test_warns(n):
    if n: warnings.warn("old", DeprecationWarning)

@given(digits)
async def test_async(n):
    asyncio.ensure_future(asyncio.sleep(9))
    await asyncio.sleep(0)
    assert not n

class TestUnit(unittest.TestCase):
    @classmethod
    def setUpClass(cls): cls.bad = 1
    def setUp(self): self.seen = []

    @mock.patch("os.getpid")
    @given(n=digits)
    def test_method(self, getpid, n):
        self.seen.append(n)
        self.assertIs(os.getpid, getpid)
        self.assertNotEqual(self.seen, [self.bad])

class TestExecutor:
    def setup_method(self): self.inside = False
    def execute_example(self, run):
        self.inside = True
        run()

    @given(digits)
    def test_method(self, n):
        assert self.inside and not n

class Counter(RuleBasedStateMachine):
    total = 0
    @rule(n=digits)
    def add(self, n): self.total += n
    @invariant()
    def small(self): assert self.total < 10
TestCounter = Counter.TestCase

@given(digits)
def test_fixture(tmp_path, n): pass
@given(digits)
def test_unknown_fixture(nowhere, n): pass
@pytest.mark.skipif("1 + 1", reason="not here")
@given(digits)
def test_skipped(n): pass
@pytest.mark.xfail
@given(digits)
def test_known(n): pass
@settings(phases=[Phase.explicit])
@given(digits)
def test_explicit(n): pass
@given(st.integers(5, 1))
def test_wrong_strategy(n): pass
@given(m=digits)
def test_wrong_name(n): pass
@pytest.mark.network
@given(digits)
def test_deselected(n): pass
def test_nested():
    given(digits)(lambda n: None)()
def test_ordinary(): pass
"""
_NUMBERS = itertools.count()


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    """In this process, so each project's packages have names of their own."""
    kept = sys.getrecursionlimit(), settings.default, sys.path[:]

    def load(tests, conftest=CONFTEST):
        project, number = Project(tmp_path_factory.mktemp("my project")), next(_NUMBERS)
        project.write("pytest.ini", "[pytest]\naddopts = -m 'not network'\nmarkers = network")
        project.write(f"src/shop{number}/__init__.py", SHOP)
        project.write(f"tests_{number}/__init__.py", "")
        project.write(f"tests_{number}/conftest.py", conftest)
        project.write(f"tests_{number}/helpers.py", HELPERS.format(shop=f"shop{number}"))
        # The pytest that runs this file would rewrite their assertions, as no process of a fuzzer does.
        finders = [each for each in sys.meta_path if not isinstance(each, AssertionRewritingHook)]
        with warnings.catch_warnings(), patch("sys.meta_path", finders):
            return load_harness(project.write(f"tests_{number}/test_props.py", IMPORTS + tests))

    yield load
    sys.setrecursionlimit(kept[0])
    default_variable.value, sys.path[:] = kept[1:]


@pytest.fixture(scope="module")
def harness(load):
    harness = load(TESTS)
    yield harness
    next(iter(harness.runners.values())).test.item.session._setupstate.teardown_exact(None)


def run(harness, pattern, payload):
    return harness.run(harness.tag(pattern) + payload, Verdict(harness.blame))


@pytest.mark.parametrize(
    ("pattern", "passing", "failing", "headline", "drawn"),
    [
        ("test_positional", b"\5\4", b"\4\5", "AssertionError", "a = 4\nb = 5\n"),
        ("test_inferred", b"", b"\1", "Failed", "flag = True\n"),
        ("test_data", b"\3\3", b"\3\4", "Failed", "Draw 1: 3\nfrom 3\nDraw 2 (high): 7\n"),
        ("test_parameters__1", b"", b"\2", "AssertionError", "sign = -1\nn = 2\n"),
        ("test_shares_a_helper", b"", b"x\0\2", "AssertionError", "item = Item(name='x', count=2)\n"),
        (
            "test_objects",
            b"",
            b"\3",
            "AssertionError",
            "plain = Plain(3)\nrng = HypothesisRandom(generated data)\n",
        ),
        ("test_strategy_raises", b"12", b"x", "ValueError", ""),
        ("test_warns", b"", b"\1", "DeprecationWarning", "n = 1\n"),
        ("test_async", b"", b"\1", "AssertionError", "n = 1\n"),
        ("TestUnit_test_method", b"", b"\1", "AssertionError", "n = 1\n"),
        ("TestExecutor_test_method", b"", b"\1", "AssertionError", "n = 1\n"),
        (
            "TestCounter",
            b"\1\0\0\x09",
            b"\1\0\0\x09\1\0\1",
            "AssertionError",
            "state = Counter()\nstate.small()\nstate.add(n=9)\nstate.small()\nstate.add(n=1)\nstate.small()\n"
            "state.teardown()\n",
        ),
    ],
)
def test_a_test_fails_alike_while_fuzzing_and_in_a_replay(
    harness, pattern, passing, failing, headline, drawn
):
    passed, (failure,) = run(harness, pattern, passing), run(harness, pattern, failing).failures
    assert (passed.failures, passed.refused, failure.headline) == ([], False, headline)
    (result,) = HarnessExecutor(harness).run([harness.tag(pattern) + failing], Limits())
    assert [(each.signature, each.drawn) for each in result.occurrences] == [(failure.signature, drawn)]


def test_assume_reject_and_skip_are_refusals_and_events_are_counted(harness):
    verdicts = [run(harness, "test_positional", bytes([a])) for a in range(1, 6)]
    assert [each.refused for each in verdicts] == [True, True, True, False, False]
    assert [each.counters for each in verdicts[3:]] == [{"low": 1}, {"high": 1}]


def test_tests_that_fail_in_one_helper_are_two_findings(harness):
    failures = run(harness, "test_parameters__1", b"\1").failures
    failures += run(harness, "test_shares_a_helper", b"x").failures
    assert len({failure.signature for failure in failures}) == 2


def test_examples_run_as_they_are_written_and_are_seeds_where_they_can_be_drawn(harness):
    *examples, seed = harness.examples
    claims = [[failure.claim for failure in harness.run(data).failures] for data in examples]
    assert claims == [["an example that is marked xfail fails"], [], ["AssertionError"], []]
    assert seed == harness.tag("test_examples") + b"\5"


def test_each_test_that_cannot_run_is_named_with_its_reason(harness):
    reasons = dict(caution.split(" is not fuzzed, since it ") for caution in harness.cautions)
    expected = {
        "test_fixture": "function-scoped fixture tmp_path",
        "test_unknown_fixture": "nowhere, which is not defined",
        "test_skipped": "not here",
        "test_known": "expected to fail",
        "test_explicit": "`generate`",
        "test_wrong_strategy": "max_value=1",
        "test_wrong_name": "unexpected keyword argument 'm'",
        "test_deselected": "deselected",
        "test_nested": "inside its body",
    }
    assert reasons.keys() == expected.keys()
    assert all(words in reasons[name] for name, words in expected.items())


def test_the_library_is_found_through_the_tests_helpers(harness):
    assert harness.targets.names == [harness.module.replace("tests_", "shop").partition(".")[0]]


@pytest.mark.parametrize(
    ("tests", "conftest", "error"),
    [
        ("@given(st.none())\ndef test_x(tmp_path, x): pass", "", "can be fuzzed. test_x is not fuzzed"),
        ("@given(st.none())\ndef check_x(x): pass", "", "pytest finds no @given test"),
        ("import nowhere\n@given(st.none())\ndef test_x(x): pass", "", "needs the library nowhere"),
        ("pytest.importorskip('nowhere')\n@given(st.none())\ndef test_x(x): pass", "", "pytest skips"),
        ("@given(st.none())\ndef test_x(x): pass", "1 / 0", "ZeroDivisionError"),
    ],
)
def test_a_file_with_no_test_that_can_run_is_an_error(load, tests, conftest, error):
    with pytest.raises(FuzzloomError, match=error):
        load(tests, conftest)


def test_a_test_whose_fixture_fails_is_named_and_is_no_finding(load):
    harness = load(
        "@pytest.fixture\ndef locale(): raise OSError('no such locale')\n"
        "@pytest.mark.usefixtures('locale')\n@given(st.none())\ndef test_x(x): pass\n"
        "@pytest.mark.usefixtures('locale')\n@given(st.none())\ndef test_y(x): pass\n",
        conftest="",
    )
    verdict, warned = Verdict(harness.blame), []
    verdict.warn = warned.append
    assert harness.run(harness.tag("test_x"), verdict).refused
    assert warned == ["test_x is not fuzzed, since it cannot be set up: OSError: no such locale"]
    with pytest.raises(FuzzloomError, match="test_y is not fuzzed"):  # now none is left
        run(harness, "test_y", b"")


def test_the_hooks_of_a_conftest_run_around_a_test_and_may_skip_it(load):
    harness = load(
        "@given(st.none())\ndef test_x(x): pass\n@given(st.none())\ndef test_y(x): assert False\n",
        conftest="import pytest\ncalls = []\n"
        "def pytest_runtest_teardown(item): calls.append(f'after {item.name}')\n"
        "def pytest_runtest_setup(item):\n"
        "    calls.append(item.name)\n"
        "    if item.name == 'test_y': pytest.skip('not here')",
    )
    assert [run(harness, name, b"").refused for name in ("test_x", "test_y")] == [False, True]
    conftest = sys.modules[harness.module.replace("test_props", "conftest")]
    assert conftest.calls == ["test_x", "after test_x", "test_y"]


def test_a_fixture_that_settings_let_runs_share_goes_on_capturing(load):
    harness = load(
        "@settings(suppress_health_check=list(HealthCheck))\n@given(st.booleans())\n"
        "def test_x(capsys, x):\n    print(x)\n    assert capsys.readouterr().out == 'False\\n'",
        conftest="",
    )
    failed = [bool(run(harness, "test_x", payload).failures) for payload in (b"", b"", b"\1", b"")]
    harness.runners["test_x"].test.item.session._setupstate.teardown_exact(None)
    assert failed == [False, False, True, False]


def test_an_input_that_sets_a_record_for_target_is_kept(load):
    harness = load("@given(st.integers(0, 9))\ndef test_x(n): target(n)", conftest="")
    verdict, kept = Verdict(harness.blame), []
    for score in 3, 2, 3, 4:
        verdict.keep = partial(kept.append, score)
        harness.run(harness.tag("test_x") + bytes([score]), verdict)
    assert kept == [3, 4]


def test_a_finding_is_shown_exported_and_fails_under_plain_pytest(project):
    project.env.pop("CI", None)  # or Hypothesis would keep no database
    tables = storage_directory()  # they are slow to make
    project.env["HYPOTHESIS_STORAGE_DIRECTORY"] = str(getattr(tables, "path", tables))
    project.write("src/shop/__init__.py", SHOP)
    project.write("tests/helpers.py", HELPERS.format(shop="shop"))
    project.write("tests/conftest.py", "import gc\ndef pytest_collection_finish(): gc.freeze()")
    project.write("pyproject.toml", "[tool.pytest.ini_options]\npythonpath = ['src']")
    file = project.write(
        "tests/test_props.py",
        """
        import pytest, shop
        from helpers import items
        from hypothesis import assume, database, example, given, settings, strategies as st

        @pytest.mark.parametrize("size", [1])
        @settings(database=database.DirectoryBasedExampleDatabase("mine"), max_examples=1)
        @given(basket=st.lists(items))
        def test_total(size, basket):
            assume(len(basket) >= size)
            assert shop.total(basket) == sum(item.count for item in basket)

        @given(st.none())
        @example(1)
        def test_example(x):
            assert x is None

        @given(st.none())
        def test_fixture(tmp_path, x): pass
        """,
    )
    done = project.cli("fuzz", file, "--keep-going", "-seed=1", "-runs=400")
    assert done.returncode == 77, done.stderr
    assert "basket = [Item(name='', count=4711)]" in done.stderr
    assert "test_fixture is not fuzzed" in project.report("test_props")["warnings"][0]
    found = {meta_of(folder)["pattern"]: folder for folder in project.findings("test_props")}
    assert found.keys() == {"test_total_1", "test_example"}
    assert project.cli("export", found["test_total_1"], "-o", "test_bug.py").returncode == 0
    assert "import hypothesis" not in (project.root / "test_bug.py").read_text()
    tested = project.run("-m", "pytest", "-q", "--assert=plain", "--tb=no", "-k", "total")
    assert "2 failed" in tested.stdout
