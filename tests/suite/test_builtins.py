import pytest

from tests.suite.planting import Fault, finds

functions = pytest.importorskip("ftllexengine.runtime.functions")
formatting = pytest.importorskip("ftllexengine.runtime.locale_formatting")
value_types = pytest.importorskip("ftllexengine.core.value_types")
Context = pytest.importorskip("ftllexengine.runtime.locale_context").LocaleContext

NUMBER, CURRENCY = formatting.format_number_for_locale, formatting.format_currency_for_locale
DATETIME, MAKE = formatting.format_datetime_for_locale, value_types._make_fluent_number
ROUNDED, LIMIT = "NUMBER shows the rounded value", "fraction digits go from 0 to 100"
STYLED = "DATETIME writes the date and time in the given styles"
FALLBACK = "what cannot be formatted raises a formatting error with a fallback"
PATTERNED = "dt_value,\n                    format=pattern"
RESULT = "\n    return _make_fluent_number("

FAULTS = [
    Fault(
        NUMBER,
        "max(maximum_fraction_digits, minimum_fraction_digits)",
        "maximum_fraction_digits or 1",
        ROUNDED,
        "number_precision",
    ),
    Fault(NUMBER, '"#,##0" if', '"#,###0" if', ROUNDED, "number_basic"),
    Fault(NUMBER, "<= MAX_FORMAT_DIGITS", "< MAX_FORMAT_DIGITS", LIMIT, "error_paths"),
    Fault(NUMBER, "0 <= maximum_fraction_digits", "-1 <= maximum_fraction_digits", LIMIT, "error_paths"),
    Fault(
        NUMBER,
        '"0" * minimum_fraction_digits',
        '"0" * minimum_fraction_digits + None',
        "a finite number is formatted",
        "number_precision",
    ),
    Fault(NUMBER, "format=pattern", "format=pattern.strip()", "the text is Babel's", "any_pattern"),
    Fault(NUMBER, "fallback = str(value)", 'fallback = ""', FALLBACK, "any_pattern"),
    Fault(
        CURRENCY,
        "currency_digits=False",
        "currency_digits=True",
        "CURRENCY shows the rounded amount",
        "custom_pattern",
    ),
    Fault(
        CURRENCY,
        'format_type="standard"',
        'format_type="accounting"',
        "CURRENCY writes what Babel does",
        "currency_codes",
    ),
    Fault(
        CURRENCY,
        "currency_digits=currency_digits",
        "currency_digits=False",
        "a currency has the minor digits of ISO 4217",
        "currency_precision",
    ),
    Fault(DATETIME, "format(time_str, date_str)", "format(date_str, time_str)", STYLED, "datetime_styles"),
    Fault(DATETIME, "dt_value.day,", "dt_value.day, 12,", STYLED, "datetime_edges"),
    Fault(
        DATETIME,
        "fromisoformat(value)",
        "fromisoformat(value).replace(tzinfo=None)",
        "the clock and the offset are the moment's own",
        "datetime_timezone_stress",
    ),
    Fault(
        DATETIME,
        PATTERNED,
        "dt_value.replace(microsecond=0), format=pattern",
        "a date pattern shows its fields",
        "custom_pattern",
    ),
    Fault(
        MAKE, "value=value", "value=Decimal(value)", "the result keeps the value it was given", "number_basic"
    ),
    Fault(
        MAKE,
        "formatted=formatted",
        'formatted=formatted.replace("0", "")',
        "the digits are those of the numbering system",
        "number_basic",
    ),
    Fault(
        value_types.FluentNumber.__post_init__,
        "(int, Decimal))",
        "(int, Decimal, float))",
        "only an int or a Decimal is formatted",
        "number_type_variety",
    ),
    Fault(
        functions.number_format,
        "ctx.babel_locale, numbering",
        '"en", numbering',
        "precision counts the fraction digits shown",
        "number_precision",
    ),
    Fault(
        functions.number_format,
        "frac_prec[1]",
        "frac_prec[1] + 1",
        "quoted digits do not count as precision",
        "pattern_precision",
    ),
    Fault(
        functions.number_format,
        "frac_prec[1]",
        "frac_prec[1] or 1",
        "significant digits after the point count as precision",
        "pattern_precision",
    ),
    Fault(
        functions.number_format,
        RESULT,
        "\n    formatted += locale_code" + RESULT,
        "the same call gives the same result",
        "cross_locale_consistency",
    ),
    Fault(
        functions.datetime_format, "create_or_raise", "create", "an unknown locale is refused", "error_paths"
    ),
    Fault(
        functions.create_default_registry,
        "register(number_format,",
        "register(lambda value, locale, **options: value,",
        "the registry calls the function of that name",
        "through_registry",
    ),
    Fault(
        functions.is_builtin_with_locale_requirement,
        "is True",
        "is None",
        "a built-in is given the locale",
        "through_registry",
    ),
    Fault(
        functions.get_shared_registry,
        "return _create_shared_registry()",
        "return create_default_registry()",
        "only the shared registry is reused and frozen",
        "through_registry",
    ),
    Fault(
        Context._cache_context,
        ">= MAX_LOCALE",
        "> MAX_LOCALE",
        "the cache holds the locales used last",
        "locale_contexts",
    ),
    Fault(
        Context._cache_context,
        "is_fallback=used_fallback",
        "is_fallback=False",
        "a context has its own locale, or says that it fell back",
        "locale_contexts",
    ),
    Fault(
        Context.create_or_raise,
        " and not cached.is_fallback",
        "",
        "an unknown locale is refused",
        "locale_contexts",
    ),
]


@pytest.fixture(autouse=True)
def nothing_faulty_stays_cached():
    yield
    Context.clear_cache()
    functions._create_shared_registry.cache_clear()


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "builtins", runs=500)


def test_a_context_with_another_default_is_found(monkeypatch):
    monkeypatch.setitem(Context.format_number.__kwdefaults__, "maximum_fraction_digits", 2)
    assert finds("builtins", "a context formats as the function does", "through_context")


# Each changes only an answer that a known bug already gets wrong.
BESIDE_KNOWN_BUGS = [
    Fault(
        NUMBER,
        "fallback = str(value)",
        "fallback = str(value)[:20]",
        "a long number is formatted exactly",
        "number_edges",
    ),
    Fault(
        functions.number_format,
        "formatted=formatted",
        'formatted=formatted.replace("\'", "") if formatted.count("\'") == 1 else formatted',
        ROUNDED,
        "number_basic",
    ),
]


@pytest.mark.parametrize("fault", BESIDE_KNOWN_BUGS)
def test_a_known_bug_excuses_no_other_wrong_answer(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "builtins", runs=500)
