from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fuzz_atheris.support.cldr import numerals
from fuzz_atheris.support.cldr.locales import VARIED_LOCALES
from tests.suite.planting import Fault

numbers = pytest.importorskip("ftllexengine.parsing.numbers")
dates = pytest.importorskip("ftllexengine.parsing.dates")
patterns = pytest.importorskip("ftllexengine.parsing.date_patterns")
guards = pytest.importorskip("ftllexengine.parsing.guards")
bidi = pytest.importorskip("ftllexengine.parsing.text_normalization")
value_types = pytest.importorskip("ftllexengine.core.value_types")

GROUPS, PARSE = numbers._validate_group_positions, numbers.parse_decimal
VALID, MALFORMED = "a valid number is accepted", "a malformed number is refused"
VALUE = "a number is read as its value"
RESULT, REFUSAL = "(amount, tuple(errors))", "errors.append(error)\n    return"

FAULTS = [
    Fault(GROUPS, "<= secondary_group", "< secondary_group", VALID, "us_thousands"),
    Fault(GROUPS, "<= secondary_group", "<= secondary_group + 1", MALFORMED, "group_sizes"),
    Fault(GROUPS, "!= primary_group", "< primary_group", MALFORMED, "group_sizes"),
    Fault(GROUPS, "groups[1:-1]", "groups[2:-1]", MALFORMED, "group_sizes"),
    Fault(GROUPS, 'lstrip("+-")', 'lstrip("+")', MALFORMED, "group_sizes"),
    Fault(numbers._iter_numbering_systems, '(default_system, "latn")', '("latn",)', VALID, "unicode_digits"),
    Fault(bidi.strip_bidi_format_chars, "return value", r'return value.strip("\0")', MALFORMED, "null_bytes"),
    Fault(PARSE, "strip_bidi_format_chars(value)", "value", VALID, "bidi_marks"),
    Fault(PARSE, "    if amount is not None:\n", "    if amount:\n", VALID, "zero_variant"),
    Fault(PARSE, RESULT, "(+amount, ())", VALUE, "large_integer"),
    Fault(PARSE, RESULT, "(amount, (None,))", "a result comes with no error", "basic_integer"),
    Fault(PARSE, REFUSAL, "return", "a refusal comes with one error", "invalid_string"),
    Fault(
        PARSE,
        "not is_structurally_valid_locale_code(locale_code)",
        "False",
        "a bad argument is refused",
        "bad_arguments",
    ),
    Fault(
        PARSE,
        "parse_locale_unknown(locale_code)",
        'parse_decimal_failed(value, "", "")',
        "the error's code says what is wrong",
        "bad_arguments",
    ),
    Fault(
        PARSE,
        "locale_code=locale_code",
        'locale_code="en"',
        "the error names the locale and the parser",
        "bad_arguments",
    ),
    Fault(
        PARSE,
        'redacted_parse_failure(value, parse_type="decimal")',
        "value",
        "an error does not quote the input",
        "group_sizes",
    ),
    Fault(
        numbers.parse_fluent_number,
        "formatted=value",
        "formatted=None",
        "parse_fluent_number keeps the text and parse_decimal's answer",
        "de_format",
    ),
    Fault(
        value_types._compute_visible_precision,
        "count = 0",
        "count = 1",
        "precision counts the fraction digits",
        "decimal_period",
    ),
    Fault(
        guards.is_valid_decimal,
        "value.is_finite()",
        "not value.is_nan()",
        "is_valid_decimal passes finite numbers only",
        "special_float",
    ),
]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "numbers")


@settings(derandomize=True, deadline=None)
@given(st.integers(-(10**40), 10**40), st.integers(0, 9), st.sampled_from(VARIED_LOCALES), st.booleans())
def test_the_model_reads_what_it_writes(digits, places, locale, grouped):
    value = Decimal(f"{digits}E-{places}")
    for style in numerals.notations(locale):
        written = numerals.in_digits(numerals.write(value, style, grouped=grouped), style.system)
        reading = numerals.read(written, locale)
        assert reading.valid
        assert numerals.is_among(value, reading.values)


@pytest.mark.parametrize("source", ["", "1,23", "1234,567", "1,,234", "1.2.3", "1_0", "- 1", "1e", "1.2,3"])
def test_the_model_gives_a_malformed_number_no_value(source):
    assert numerals.read(source, "en_US") == numerals.Reading()


# Each changes only an answer that a known bug already gets wrong.
BESIDE_KNOWN_BUGS = [
    Fault(
        PARSE, "str(failure_reason)", r"'?' if '\u2212' in value else failure_reason", VALID, "signed_number"
    ),
    Fault(
        value_types._infer_visible_precision,
        "    target =",
        "    if chr(0x200E) in formatted[1:-1]: return 9\n    target =",
        "precision counts the fraction digits",
        "bidi_marks",
    ),
]


@pytest.mark.parametrize("fault", BESIDE_KNOWN_BUGS)
def test_a_known_bug_excuses_no_other_wrong_answer(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "numbers")


READS = "a locale reads the dates that it writes"
DATE_FAULTS = [
    Fault(patterns._extract_cldr_patterns, "in styles", "in styles[:3]", READS, "written_dates"),
    Fault(patterns._get_datetime_patterns, '"%I:%M %p"', '"%H:%M"', READS, "written_dates"),
    Fault(patterns._preprocess_datetime_input, "if has_era", "if False", READS, "written_dates"),
    Fault(
        dates.parse_datetime, "value, pattern)", "value, pattern).replace(second=0)", READS, "written_dates"
    ),
    Fault(guards.is_valid_date, "value is not None", "True", "a result comes with no error", "written_dates"),
    Fault(
        dates.parse_datetime,
        " and parsed.tzinfo is None",
        "",
        "ISO 8601 is read in every locale",
        "iso_and_impossible_dates",
    ),
    Fault(
        dates.parse_date,
        "strptime(parse_value,",
        "strptime(parse_value.replace('31', '30'),",
        "a day that does not exist is refused",
        "iso_and_impossible_dates",
    ),
]


@pytest.mark.parametrize("fault", DATE_FAULTS)
def test_a_fault_in_reading_dates_is_found(monkeypatch, request, fault):
    patterns.clear_date_caches()
    request.addfinalizer(patterns.clear_date_caches)
    assert fault.is_found(monkeypatch, "numbers", runs=2000)
