import pytest

from fuzz_atheris.support.fluent.localized import prices
from tests.suite.planting import Fault, finds

currency = pytest.importorskip("ftllexengine.parsing.currency")
maps = pytest.importorskip("ftllexengine.parsing.currency_maps")
guards = pytest.importorskip("ftllexengine.parsing.guards")

PARSE, RESOLVE, AMOUNT = (
    currency.parse_currency,
    currency._resolve_currency_code,
    currency._parse_currency_amount,
)
SYMBOL, IS_CODE = maps.resolve_ambiguous_symbol, currency._is_valid_iso_4217_format
VALID, MEANT = "a valid price is accepted", "the currency is the one that was meant"
UNKNOWN, VALUE = "an unknown or ambiguous currency is refused", "the amount is read as its value"

FAULTS = [
    Fault(RESOLVE, "currency_str not in valid_iso_codes", "False", UNKNOWN, "invalid_iso_code"),
    Fault(RESOLVE, "if infer_from_locale:", "if True:", UNKNOWN, "ambiguous_kr"),
    Fault(
        RESOLVE,
        "if default_currency:",
        "if default_currency and not infer_from_locale:",
        MEANT,
        "ambiguous_dollar",
    ),
    Fault(
        RESOLVE, "get(normalize_locale(locale_code))", "get(locale_code)", VALID, "other_ambiguous_symbols"
    ),
    Fault(
        RESOLVE,
        "parse_currency_ambiguous",
        "parse_currency_symbol_unknown",
        "the error's code says what is wrong",
        "ambiguous_pound",
    ),
    Fault(IS_CODE, "code.isascii()", "True", UNKNOWN, "invalid_iso_code"),
    Fault(SYMBOL, 'if "_" in normalized', "if False", MEANT, "ambiguous_yen_yuan"),
    Fault(
        SYMBOL,
        "_DEFAULTS.get(symbol)",
        "_DEFAULTS.get(symbol) if locale_code else None",
        "resolve_ambiguous_symbol follows the locale",
        "other_ambiguous_symbols",
    ),
    Fault(AMOUNT, "return (amount, None)", "return (amount.copy_abs(), None)", VALUE, "negative_format"),
    Fault(
        AMOUNT,
        ").strip()",
        ').strip().replace(match[1], "")',
        "a malformed amount is refused",
        "code_symbol_combo",
    ),
    Fault(PARSE, "strip_bidi_format_chars(value)", "value", VALID, "format_then_parse"),
    Fault(
        PARSE,
        "currency_code), ())",
        "currency_code), (None,))",
        "a result comes with no error",
        "explicit_iso_code",
    ),
    Fault(
        PARSE,
        "not is_structurally_valid_locale_code(locale_code)",
        "False",
        "a bad argument is refused",
        "bad_arguments",
    ),
    Fault(
        guards.is_valid_currency,
        " and value[0].is_finite()",
        "",
        "is_valid_currency passes finite amounts only",
        "special_number",
    ),
]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "currency")


def test_a_wrong_table_entry_is_not_taken_for_the_known_one(monkeypatch):
    monkeypatch.setitem(maps._AMBIGUOUS_SYMBOL_LOCALE_RESOLUTION, ("$", "en_nz"), "USD")
    assert finds("currency", MEANT, "ambiguous_dollar")


def test_matching_short_symbols_first_is_found(monkeypatch):
    pattern = currency._get_currency_pattern.__wrapped__
    Fault(pattern, "reverse=True", "reverse=False").plant(monkeypatch)
    monkeypatch.setattr(currency, "_get_currency_pattern", pattern)
    assert finds("currency", VALID, "unambiguous_unicode")


@pytest.mark.parametrize(
    "price", [("-", "R$", " 5"), ("5 ", "kr.", ""), ("", "FCFA", "5"), ("1 ", "USD", " €"), ("12", "", "")]
)
def test_the_model_cuts_at_the_first_and_longest_unit(price):
    assert prices.cut("".join(price)) == price


# Each changes only an answer that a known bug already gets wrong.
BESIDE_KNOWN_BUGS = [
    Fault(
        AMOUNT,
        "str(failure_reason)",
        "'?' if number_str[:2] == '- ' else failure_reason",
        VALID,
        "negative_format",
    )
]


@pytest.mark.parametrize("fault", BESIDE_KNOWN_BUGS)
def test_a_known_bug_excuses_no_other_wrong_answer(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "currency")
