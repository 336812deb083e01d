from ftllexengine.parsing import parse_decimal

from bench.bugs.peers.arguments import choice, document
from bench.bugs.peers.entries import Entry
from fuzz_atheris.support.cldr.locales import ALL_LOCALES
from fuzz_atheris.support.fluent.localized.locale_codes import labelled_lines
from fuzz_atheris.support.fluent.localized.number_parsing import check_number
from fuzz_common import Case


def check_lines(case: Case, source: str) -> None:
    for locale, line in labelled_lines(source):
        check_number(case, line, locale)


ENTRIES = [
    Entry(
        [choice(ALL_LOCALES), document()],
        lambda case, locale, source: check_number(case, source, locale),
        [lambda locale, source: parse_decimal(source, locale)],
    ),
    Entry(
        [document("numbers/*.txt")],
        check_lines,
        [lambda source: [parse_decimal(line, locale) for locale, line in labelled_lines(source)]],
    ),
]
