"""ftllexengine's territory and currency look-ups, against ISO 3166, ISO 4217 and CLDR."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from typing import Any

from fuzz_common import Case, Fuzzer, attempt, instrument, raises

with instrument("ftllexengine.introspection", "ftllexengine.core"):
    from ftllexengine.introspection import iso as target

from fuzz_atheris.support import iso

fuzzer = Fuzzer("iso")

# By the length of a code: 2 for territories, 3 for currencies.
KIND = {2: "territory", 3: "currency"}
LOOK_UP: dict[int, Callable[..., Any]] = {2: target.get_territory, 3: target.get_currency}
LIST: dict[int, Callable[..., frozenset[Any]]] = {2: target.list_territories, 3: target.list_currencies}
GUARD: dict[int, Callable[[str], bool]] = {
    2: target.is_valid_territory_code,
    3: target.is_valid_currency_code,
}
REQUIRE: dict[int, Callable[..., str]] = {2: target.require_territory_code, 3: target.require_currency_code}
MODEL: dict[int, Callable[..., Any]] = {2: iso.territory, 3: iso.currency}
IN_CLDR = {2: iso.CLDR_REGIONS, 3: iso.CLDR_CURRENCIES}


def blame(spelling: str, length: int, is_answer_for: Callable[[str], object], otherwise: object) -> object:
    """The known bug gives a look-alike exactly the answer that is right for its upper case."""
    look_alike = not spelling.isascii() and len(spelling) == length and spelling.upper() in IN_CLDR[length]
    return "upper case of a non-ASCII letter" if look_alike and is_answer_for(spelling.upper()) else otherwise


def compare_lookup(case: Case, length: int, spelling: str, locale: str, name: str | None) -> Any:
    info = LOOK_UP[length](spelling, locale)
    wrong = iso.difference(info, MODEL[length](iso.canonical(spelling), name))
    cause = wrong and blame(
        spelling,
        length,
        lambda code: not iso.difference(info, MODEL[length](code, name)),
        f"{KIND[length]} {wrong}",
    )
    case.check(
        not wrong, "a look-up gives the reference data", cause, code=spelling, locale=locale, info=info
    )
    case.share("found", info)
    return info


def compare_guards(case: Case, length: int, spelling: str) -> bool:
    valid = GUARD[length](spelling)
    right = valid is (iso.canonical(spelling) in IN_CLDR[length])
    cause = right or blame(spelling, length, lambda _: valid is True, KIND[length])
    case.check(right, "a guard accepts the codes that can be looked up", cause, code=spelling, valid=valid)
    trimmed = spelling.strip()
    code = attempt(lambda: REQUIRE[length](spelling, "field_x"), ValueError)
    if GUARD[length](trimmed):
        right = code == trimmed.upper()
    else:
        right = isinstance(code, ValueError) and "field_x" in str(code)
    case.check(
        right, "a validator trims, then agrees with the guard", KIND[length], code=spelling, result=code
    )
    return valid


def compare_digits(case: Case, spelling: str) -> None:
    digits, code = target.get_currency_decimal_digits(spelling), iso.canonical(spelling)
    symptom = f"{code if code in iso.KNOWN[3] else 'an unknown code'} has {digits!r}"
    right = digits == iso.MINOR_UNITS.get(code)
    cause = right or blame(spelling, 3, lambda upper: digits == iso.MINOR_UNITS.get(upper), symptom)
    case.check(right, "minor units are ISO 4217's", cause, code=spelling, digits=digits)


def check_value_object(case: Case, info: Any) -> None:
    copy = replace(info)
    frozen = raises(lambda: setattr(copy, "name", ""), AttributeError)
    case.check(frozen and copy in {info}, "a result is frozen and hashable", type(info).__name__, info=info)


@fuzzer.pattern(weight=15)
def territory_lookup(case: Case) -> None:
    """A territory's name, currencies and languages are CLDR's, in any spelling of the code and the locale."""
    if info := compare_lookup(case, 2, iso.code(case, 2), *iso.locale(case)):
        check_value_object(case, info)
        tags = info.official_languages
        case.check(not any("_" in tag for tag in tags), "official languages are BCP 47 tags", info=info)


@fuzzer.pattern(weight=15)
def currency_lookup(case: Case) -> None:
    """A currency's name and symbol are CLDR's, and its minor units ISO 4217's."""
    code = iso.code(case, 3)
    if info := compare_lookup(case, 3, code, *iso.locale(case)):
        check_value_object(case, info)
    compare_digits(case, code)


@fuzzer.pattern(weight=15)
def type_guards(case: Case) -> None:
    """Guards, validators and the default look-up agree with each other, and with the standards' lists."""
    length = case.choice((2, 3))
    spelling = iso.code(case, length)
    valid, code = compare_guards(case, length, spelling), spelling.upper()
    wrong = iso.difference(LOOK_UP[length](spelling), MODEL[length](code, "en"))
    case.check(not wrong, "the default locale is English", KIND[length], code=spelling)
    if length == 2:
        cause = "a region of CLDR's own" if valid and code in iso.CLDR_REGIONS else "other"
        case.check(
            valid == (code in iso.COUNTRIES), "valid territory codes are ISO 3166-1's", cause, code=code
        )
    elif code in iso.MINOR_UNITS:
        case.check(valid, "every current ISO 4217 code is valid", code)


@fuzzer.pattern(weight=12)
def cache_consistency(case: Case) -> None:
    """Look-ups that differ in code or locale do not share an entry; those that differ in spelling do."""
    length = case.choice((2, 3))
    codes, locales = [iso.code(case, length) for _ in range(2)], [iso.locale(case) for _ in range(2)]
    results = [
        (code, locale, compare_lookup(case, length, code, *locale)) for code in codes for locale in locales
    ]
    for code, (locale, _), first in results:
        again = LOOK_UP[length](code.swapcase(), iso.respelt(case, locale))
        case.check(
            again is first, "a repeated look-up gives the same object", KIND[length], code=code, locale=locale
        )


@fuzzer.pattern(weight=10)
def list_functions(case: Case) -> None:
    """A list holds each code once; a currency that the locale does not name has its English name."""
    length = case.choice((2, 3))
    locale, name = iso.locale(case)
    listed = LIST[length](locale)
    by_code = {info.alpha2 if length == 2 else info.code: info for info in listed}
    codes = iso.CLDR_CURRENCIES if length == 3 else iso.regions_named_in(name)
    complete = isinstance(listed, frozenset) and len(listed) == len(by_code) and by_code.keys() == codes
    case.check(
        complete, "a list has every code once", KIND[length], locale=locale, odd=by_code.keys() ^ codes
    )
    wrong = iso.wrong_in_list(frozenset(listed), length, locale, name, date.today())
    cause = wrong and f"{KIND[length]} {min(wrong.values())}"
    case.check(not wrong, "a list holds the reference data", cause, wrong=wrong, locale=locale)
    case.check(LIST[length]() is LIST[length]("EN"), "the default locale is English", f"{KIND[length]} list")


@fuzzer.pattern(weight=10)
def territory_currencies(case: Case) -> None:
    """A territory's currencies are those that CLDR gives as legal tender today, oldest first."""
    spelling = iso.code(case, 2)
    found = target.get_territory_currencies(spelling)
    expected = iso.tender(spelling.upper(), date.today())
    case.check(found == expected, "currencies are today's legal tender", code=spelling, found=found)
    case.share("several currencies", len(found) > 1)


@fuzzer.pattern(weight=8)
def cache_clear_stress(case: Case) -> None:
    """Clearing empties every cache, and changes no answer."""
    length = case.choice((2, 3))
    code, locale = iso.code(case, length), iso.locale(case)
    before = compare_lookup(case, length, code, *locale)
    # Clearing makes the next guards rebuild their lists, which costs as much as 500 other cases.
    if case.integer(0, 255) < 248:
        uncached = iso.uncached(target, f"_get_{KIND[length]}_impl")(
            code.upper(), locale[0].replace("-", "_")
        )
        case.check(uncached == before, "the cache changes no answer", "bypassed", code=code, locale=locale)
        return
    target.is_valid_territory_code("US")
    target.is_valid_currency_code("USD")
    target.clear_iso_cache()
    left = iso.filled_caches(target)
    case.check(not left, "clearing empties every cache", ", ".join(left))
    after = compare_lookup(case, length, code, *locale)
    case.check(after == before, "the cache changes no answer", "cleared", code=code, locale=locale)
    case.count("clears")


@fuzzer.pattern(weight=8)
def cross_reference(case: Case) -> None:
    """A territory's currencies can be looked up, and have the same minor units by either way."""
    region = iso.code(case, 2)
    info = compare_lookup(case, 2, region, "en", "en")
    for code in info.currencies if info else ():
        money = compare_lookup(case, 3, code, "en", "en")
        resolves = money and money.decimal_digits == target.get_currency_decimal_digits(code)
        case.check(resolves, "a territory's currencies resolve", region=region, code=code, info=money)


@fuzzer.pattern(weight=7)
def invalid_input_stress(case: Case) -> None:
    """Text that is not a code finds nothing and raises nothing; only the validators refuse it."""
    length = case.choice((2, 3))
    spelling = iso.near_code(case, length)
    compare_lookup(case, length, spelling, *iso.locale(case))
    compare_guards(case, length, spelling)
    if length == 3:
        compare_digits(case, spelling)
    else:
        found = target.get_territory_currencies(spelling)
        right = found == iso.tender(iso.canonical(spelling), date.today())
        cause = right or blame(spelling, 2, lambda code: found == iso.tender(code, date.today()), None)
        case.check(right, "currencies are today's legal tender", cause, code=spelling, found=found)
    stranger: Any = case.choice((None, 840, spelling.encode(), list(spelling), tuple(spelling)))
    refused = GUARD[length](stranger) is False and raises(lambda: REQUIRE[length](stranger, "x"), TypeError)
    case.check(refused, "only a str is a code", KIND[length], value=stranger)


@fuzzer.pattern(weight=4, raw=True)
def written_code(case: Case) -> None:
    """Any code and locale, written as "CHF de-CH", give the data of the locale that Babel finds."""
    spelling, _, locale = case.text().rstrip("\n").partition(" ")
    for length in KIND:
        compare_lookup(case, length, spelling, locale, iso.resolve(locale))
        compare_guards(case, length, spelling)


if __name__ == "__main__":
    fuzzer.main()
