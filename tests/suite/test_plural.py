import pytest

from tests.suite.planting import Fault

rules = pytest.importorskip("ftllexengine.runtime.plural_rules")
locales = pytest.importorskip("ftllexengine.core.locale_utils")
value_types = pytest.importorskip("ftllexengine.core.value_types")
babel_plural = pytest.importorskip("babel.plural")

SELECT, CLDR = rules.select_plural_category, "the category is CLDR's"

FAULTS = [
    Fault(SELECT, "precision >= 0:", "precision > 0:", CLDR, "precision_sensitivity"),
    Fault(SELECT, "rounding=ROUND_HALF_EVEN", 'rounding="ROUND_HALF_UP"', CLDR, "precision_sensitivity"),
    Fault(SELECT, ", rounding=ROUND_HALF_EVEN", "", "the same call gives the same category", "determinism"),
    Fault(SELECT, "if ordinal else", "if False else", CLDR, "locale_coverage"),
    Fault(SELECT, 'get_babel_locale("root")', 'get_babel_locale("en")', CLDR, "locale_fallback"),
    Fault(SELECT, " or n.is_infinite()", "", "OverflowError", "extreme_inputs"),
    Fault(
        SELECT,
        "return plural_rule(n)",
        "return plural_rule(int(n))",
        "the category is Babel's",
        "category_validity",
    ),
    Fault(
        SELECT,
        "return plural_rule(n)",
        "return plural_rule(Decimal(n))",
        "a float is read as it prints",
        "number_type_variety",
    ),
    Fault(SELECT, "return plural_rule(n)", "return plural_rule(Decimal(float(n)))", CLDR, "extreme_inputs"),
    Fault(locales.require_locale_code, "> MAX_LOCALE", ">= MAX_LOCALE", CLDR, "locale_fallback"),
    Fault(locales.require_locale_code, "> MAX_LOCALE", "> 1 + MAX_LOCALE", CLDR, "locale_fallback"),
    Fault(locales.require_locale_code, "value.strip()", "value", CLDR, "locale_fallback"),
    Fault(
        locales.normalize_locale,
        '"_").lower()',
        '"_")',
        "the spellings of a locale share its cache entry",
        "cache_consistency",
    ),
    Fault(
        value_types._compute_visible_precision,
        "count = 0",
        "count = 1",
        "the category fits the text shown",
        "agrees_with_number",
    ),
    Fault(babel_plural.in_range_list, "num == int(num) and ", "", CLDR, "boundary_numbers"),
]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "plural", runs=500)


# Each changes only an answer that a known bug already gets wrong.
BESIDE_KNOWN_BUGS = [
    Fault(
        SELECT,
        "        quantizer =",
        "        if abs(n) > 10**28 and Decimal(10**28) + 1 == 10**28: return 'many'\n        quantizer =",
        CLDR,
        "extreme_inputs",
    ),
]


@pytest.mark.parametrize("fault", BESIDE_KNOWN_BUGS)
def test_a_known_bug_excuses_no_other_wrong_answer(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "plural")
