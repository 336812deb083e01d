from ftllexengine.parsing import parse_currency

from bench.bugs.peers.arguments import FLAG, choice, document
from bench.bugs.peers.entries import Entry
from fuzz_atheris.support.cldr.locales import ALL_LOCALES
from fuzz_atheris.support.fluent.localized.currency_parsing import check_text
from fuzz_atheris.support.fluent.localized.locale_codes import labelled_lines
from fuzz_common import Case


def check_lines(case: Case, source: str) -> None:
    for locale, line in labelled_lines(source):
        check_text(case, line, locale, {})


ENTRIES = [
    Entry(
        [choice(ALL_LOCALES), FLAG, document()],
        lambda case, locale, infer, source: check_text(case, source, locale, {"infer_from_locale": infer}),
        [lambda locale, infer, source: parse_currency(source, locale, infer_from_locale=infer)],
    ),
    Entry(
        [document("currency/*.txt")],
        check_lines,
        [lambda source: [parse_currency(line, locale) for locale, line in labelled_lines(source)]],
    ),
]
