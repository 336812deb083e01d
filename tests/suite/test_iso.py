from dataclasses import replace

import pytest

from tests.suite.planting import Fault, finds, fuzzer

iso = pytest.importorskip("ftllexengine.introspection.iso")
lookup, guards, cldr = iso._iso_lookup, iso._iso_validation, iso._iso_babel

DATA = "a look-up gives the reference data"
TENDER = "currencies are today's legal tender"

FAULTS = [
    Fault(iso.get_territory, "code.upper()", "code", DATA, "territory_lookup"),
    Fault(
        cldr._get_babel_official_languages,
        "(territory))",
        "(territory, de_facto=True))",
        DATA,
        "territory_lookup",
    ),
    Fault(
        cldr._get_babel_territories,
        "locale_str)\n        return",
        "locale_str[:2])\n        return",
        DATA,
        "written_code",
    ),
    Fault(
        lookup._get_currency_impl,
        "symbol(code_upper, locale_norm)",
        "symbol(code_upper, 'en')",
        DATA,
        "currency_lookup",
    ),
    Fault(
        iso.get_currency_decimal_digits,
        "DIGITS.get(code_upper",
        "DIGITS.get(code",
        "minor units are ISO 4217's",
        "currency_lookup",
    ),
    Fault(
        iso.get_currency_decimal_digits,
        "return ISO_4217_DECIMAL_DIGITS.get",
        "return {}.get",
        "a territory's currencies resolve",
        "cross_reference",
    ),
    Fault(
        iso.is_valid_currency_code,
        "value.upper()",
        "value",
        "a guard accepts the codes that can be looked up",
        "type_guards",
    ),
    Fault(
        iso.is_valid_currency_code,
        "!= 3",
        "!= 3 or value[0] == 'X'",
        "every current ISO 4217 code is valid",
        "type_guards",
    ),
    Fault(
        iso.is_valid_territory_code,
        "!= 2",
        "!= 2 or value[0] == 'S'",
        "valid territory codes are ISO 3166-1's",
        "type_guards",
    ),
    Fault(
        iso.is_valid_territory_code,
        "return False",
        "return None",
        "only a str is a code",
        "invalid_input_stress",
    ),
    Fault(
        iso.require_territory_code,
        "value.strip()",
        "value.lstrip()",
        "a validator trims, then agrees with the guard",
        "invalid_input_stress",
    ),
    Fault(
        iso.get_currency,
        "normalize_locale(locale)",
        "locale.replace('-', '_')",
        "a repeated look-up gives the same object",
        "cache_consistency",
    ),
    Fault(
        lookup._list_territories_impl,
        " and code.isupper()",
        " and code < 'ZW'",
        "a list has every code once",
        "list_functions",
    ),
    Fault(
        lookup._list_currencies_impl,
        "name=english_name",
        "name=code",
        "a list holds the reference data",
        "list_functions",
    ),
    Fault(
        cldr._get_babel_territory_currencies, "tender=True", "non_tender=True", TENDER, "territory_currencies"
    ),
    Fault(
        iso.clear_iso_cache,
        "_territory_codes_impl.cache_clear()",
        "pass",
        "clearing empties every cache",
        "cache_clear_stress",
    ),
    Fault(
        iso.get_territory,
        "normalize_locale(locale)",
        "'en'",
        "the cache changes no answer",
        "cache_clear_stress",
    ),
]


@pytest.fixture(autouse=True)
def empty_caches(monkeypatch):
    iso.clear_iso_cache()
    yield
    monkeypatch.undo()
    iso.clear_iso_cache()


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "iso", runs=500)


def test_another_default_locale_is_found(monkeypatch):
    monkeypatch.setattr(iso.get_currency, "__defaults__", ("de",))
    assert finds("iso", "the default locale is English", "type_guards")


def test_a_result_that_can_be_changed_is_found(monkeypatch):
    monkeypatch.setattr(iso.CurrencyInfo, "__setattr__", object.__setattr__)
    assert finds("iso", "a result is frozen and hashable", "currency_lookup")


# Each fault changes only an answer that a known bug already gets wrong.
BESIDE_KNOWN_BUGS = [
    Fault(
        iso.get_territory,
        "code.upper()",
        "code.upper().replace('S', 'F', not code.isascii())",
        DATA,
        "invalid_input_stress",
    ),
    Fault(
        iso.get_currency_decimal_digits,
        "DIGITS.get(code_upper",
        "DIGITS.get(code_upper if code.isascii() else 'CLF'",
        "minor units are ISO 4217's",
        "invalid_input_stress",
    ),
    Fault(
        cldr._get_babel_official_languages,
        "(territory))",
        "(territory))[: 1 if territory == 'BA' else None]",
        DATA,
        "territory_lookup",
    ),
]


@pytest.mark.parametrize("fault", BESIDE_KNOWN_BUGS)
def test_a_known_bug_excuses_no_other_answer(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "iso", runs=2000)


def test_one_wrong_entry_of_a_list_shows_in_any_run(monkeypatch):
    listed = iso.list_currencies("en")
    wrong = frozenset(replace(each, name="?") if each.code == "MXN" else each for each in listed)
    monkeypatch.setitem(
        fuzzer("iso").patterns["list_functions"].function.__globals__["LIST"], 3, lambda *_: wrong
    )
    failures = fuzzer("iso").run(b"#pattern=list_functions\n\1").failures
    assert [failure.headline for failure in failures] == ["a list holds the reference data"]
