from datetime import datetime
from decimal import Decimal
from functools import partial
from io import BytesIO

from babel import dates, numbers
from babel.messages import pofile

from bench.bugs.peers.arguments import AMOUNT, MOMENT, TEXT, choice, document, integer
from bench.bugs.peers.entries import Entry
from fuzz_atheris.patterns.babel import numbers as number_patterns
from fuzz_atheris.patterns.babel.catalogs import check_po_text
from fuzz_atheris.patterns.babel.dates import check_date
from fuzz_atheris.support.babel import typed
from fuzz_atheris.support.babel.calls import Call
from fuzz_atheris.support.catalogs import blame, entries, po, triggers
from fuzz_atheris.support.cldr import compact, currencies, locales
from fuzz_atheris.support.cldr import dates as calendar
from fuzz_atheris.support.cldr import numbers as digits
from fuzz_atheris.support.cldr.currency_codes import ALL_CURRENCIES
from fuzz_atheris.support.cldr.locales import ALL_LOCALES
from fuzz_common import Case

LOCALE, CURRENCY = choice(ALL_LOCALES), choice(ALL_CURRENCIES)
FIELDS = [
    letter * width
    for letter in calendar.DATE_LETTERS + calendar.TIME_LETTERS
    for width in calendar.FIELDS[letter]
]


def write_number(code: str, kind: str, value: Decimal) -> object:
    return getattr(numbers, f"format_{kind}")(value, locale=code)


def check_number(case: Case, code: str, kind: str, value: Decimal) -> None:
    how = digits.Style(locales.load(code))
    model = partial(digits.render, value, how.pattern(kind), how)
    number_patterns.check_number(case, Call(write_number, code, kind, value).follows(model, kind))


def write_price(code: str, currency: str, value: Decimal) -> str:
    return numbers.format_currency(value, currency, locale=code)


def check_price(case: Case, code: str, currency: str, value: Decimal) -> None:
    model = partial(
        currencies.render, value, currency, None, "standard", True, digits.Style(locales.load(code))
    )
    number_patterns.check_number(case, Call(write_price, code, currency, value).follows(model, "standard"))


def write_compact(code: str, currency: str, places: int, value: Decimal) -> str:
    if currency:
        return numbers.format_compact_currency(value, currency, locale=code, fraction_digits=places)
    return numbers.format_compact_decimal(value, locale=code, fraction_digits=places)


def check_compact(case: Case, code: str, currency: str, places: int, value: Decimal) -> None:
    model = partial(compact.render, value, "short", currency, places, digits.Style(locales.load(code)))
    call = Call(write_compact, code, currency, places, value)
    number_patterns.check_number(case, call.follows(model, "compact money" if currency else "compact short"))


def write_field(code: str, symbol: str, when: datetime) -> str:
    return dates.format_datetime(when, symbol, locale=code)


def check_field(case: Case, code: str, symbol: str, when: datetime) -> None:
    model = partial(calendar.render_field, symbol, when, locales.load(code))
    check_date(case, Call(write_field, code, symbol, when).follows(model, symbol[0]))


def read_date(code: str, source: str) -> int:
    return dates.parse_date(source, code).day


def check_date_text(case: Case, code: str, source: str) -> None:
    with case.part("any text"):
        with case.allow(ValueError):
            day = read_date(code, source)
        case.check(day in typed.numbers_in(source), "a parsed date is made of the text's numbers")


def read_po(source: str) -> None:
    pofile.read_po(source.split("\n"), abort_invalid=True)


def write_po(msgid: str, msgstr: str) -> None:
    pofile.read_po(
        BytesIO(entries.written(pofile.write_po, entries.build([entries.Entry((msgid,), (msgstr,))])))
    )


def check_po_writing(case: Case, msgid: str, msgstr: str) -> None:
    for _, given in triggers.stages([entries.Entry((msgid or "a",), (msgstr,))], "utf-8"):
        data = entries.written(pofile.write_po, entries.build(given))
        wrong = blame.writing((po.read(po.as_text_mode_gives(data.decode())) or [])[1:], given, 76)
        if case.check(not wrong, "a PO file holds its entries", wrong):
            wrong = entries.difference(entries.of_catalog(pofile.read_po(BytesIO(data))), given)
            case.check(not wrong, "a PO file is read back", wrong)
        if wrong:
            return


ENTRIES = [
    Entry([LOCALE, choice(("decimal", "percent", "scientific")), AMOUNT], check_number, [write_number]),
    Entry([LOCALE, CURRENCY, AMOUNT], check_price, [write_price]),
    Entry([LOCALE, choice(("", "EUR", "USD")), integer(0, 3), AMOUNT], check_compact, [write_compact]),
    Entry([LOCALE, choice(FIELDS), MOMENT], check_field, [write_field]),
    Entry([LOCALE, document()], check_date_text, [read_date], (ValueError,)),
    Entry([document("babel/*.po")], check_po_text, [read_po], (pofile.PoFileError,)),
    Entry([TEXT, TEXT], check_po_writing, [write_po], (pofile.PoFileError,)),
]
