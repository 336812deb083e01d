import pytest

from fuzz_common import Quirks, Triggers, explain
from fuzzloom.errors import FuzzloomError

TRIGGERS = Triggers({"upper case": str.lower, "padding": str.strip})


def model(quirks):
    return 1 + 10 * quirks.bug("tens") + 100 * quirks.leeway("hundreds") + 1000 * quirks.bug("thousands")


@pytest.mark.parametrize(
    ("answer", "cause"),
    [(1, None), (101, None), (11, "tens"), (111, "tens"), (1001, "thousands"), (1011, "tens"), (12, "new")],
)
def test_a_wrong_answer_is_named_after_a_known_bug_only_if_that_bug_gives_it(answer, cause):
    assert explain(answer, model, "new") == cause


def test_a_bug_that_only_another_leads_to_is_tried():
    assert explain(3, lambda quirks: quirks.bug("outer") and 2 + quirks.bug("inner"), "new") == "inner"


def test_a_known_exception_has_its_type_and_its_text():
    def refusing(quirks):
        return ValueError("empty") if quirks.bug("refused") else 0

    errors = ValueError("empty"), ValueError("full"), TypeError("empty")
    assert [explain(error, refusing, "new") for error in errors] == ["refused", "new", "new"]


@pytest.mark.parametrize(
    ("quirks", "answer", "met"),
    [
        (Quirks(), 1, []),
        (Quirks(["tens", "other"]), 11, ["tens"]),
        (Quirks(every=True), 1111, ["tens", "thousands"]),
    ],
)
def test_quirks_list_the_bugs_that_were_imitated(quirks, answer, met):
    assert (model(quirks), quirks.met) == (answer, met)


def test_a_bare_name_is_not_taken_for_its_substrings():
    with pytest.raises(FuzzloomError, match=r"write Quirks\(\['tens'\]\)"):
        Quirks("tens")


@pytest.mark.parametrize(
    ("given", "cause"), [(" a", "padding"), (" A", "upper case"), (" b", None), ("a", None)]
)
def test_a_trigger_is_blamed_only_if_the_rest_is_sound(given, cause):
    assert TRIGGERS.blame(given, lambda rest: rest == "a") == cause


def test_triggers_come_out_one_after_another():
    assert list(TRIGGERS.removals(" A")) == [("upper case", " a"), ("padding", "a")]
    assert list(TRIGGERS.removals("a")) == []


def test_each_stage_holds_one_trigger_at_most():
    assert TRIGGERS.stages(" A") == [(None, "a"), ("upper case", "A"), ("padding", " a")]
    assert TRIGGERS.stages("a") == [(None, "a")]
