from bench.bugs.peers.arguments import AMOUNT, ANY_DECIMAL, FLAG, choice
from bench.bugs.peers.entries import Entry
from fuzz_atheris.support.cldr.locales import ALL_LOCALES
from fuzz_atheris.support.fluent.localized.plural_selection import Query, check_query

ENTRIES = [
    Entry(
        [number, choice(ALL_LOCALES), choice((None, 0, 1, 2, 3)), FLAG],
        lambda case, *values: check_query(case, Query(*values)),
        [lambda *values: Query(*values).ask(values[1])],
    )
    for number in (AMOUNT, ANY_DECIMAL)
]
