"""Babel's numbers, dates, plural rules, locales and catalogues, against reference models, in all locales."""

from collections.abc import Callable

from fuzz_common import Fuzzer, instrument

with instrument("babel"):
    from fuzz_atheris.patterns.babel import catalogs, dates, extraction, locales, numbers, plurals

from fuzz_atheris.support.catalogs import po

fuzzer = Fuzzer("babel")

WEIGHTS: dict[Callable[..., None], int] = {
    numbers.number_in_locale: 8,
    numbers.number_pattern: 8,
    numbers.currency: 8,
    numbers.compact_number: 10,
    numbers.extreme_number: 2,
    numbers.number_parsing: 6,
    numbers.number_spaces: 1,
    numbers.number_text: 2,
    numbers.currency_data: 2,
    numbers.measure: 3,
    numbers.list_of_items: 2,
    dates.date_field: 12,
    dates.week_date: 4,
    dates.time_zone: 7,
    dates.date_pattern: 5,
    dates.date_in_locale: 6,
    dates.skeleton: 3,
    dates.interval: 4,
    dates.duration: 4,
    dates.format_wrapper: 1,
    dates.date_parsing: 5,
    dates.time_parsing: 4,
    dates.date_text: 2,
    plurals.plural_in_locale: 5,
    plurals.plural_rule: 4,
    plurals.plural_text: 2,
    locales.locale_identifier: 3,
    locales.locale_lookup: 4,
    locales.locale_text: 1,
    locales.likely_subtags: 3,
    locales.locale_choice: 2,
    locales.locale_inheritance: 3,
    catalogs.po_writing: 8,
    catalogs.po_previous: 1,
    catalogs.po_reading: 7,
    catalogs.po_plural_forms: 2,
    catalogs.po_preamble: 1,
    catalogs.po_header: 4,
    catalogs.po_text: 5,
    catalogs.mo_writing: 5,
    catalogs.mo_reading: 3,
    catalogs.translation_lookup: 3,
    catalogs.catalog_editing: 2,
    catalogs.catalog_update: 4,
    catalogs.format_checker: 3,
    extraction.extracted_messages: 8,
    extraction.extracted_folder: 1,
    extraction.lazy_text: 1,
}
for pattern, weight in WEIGHTS.items():
    fuzzer.pattern(weight, raw=pattern is catalogs.po_text)(pattern)
fuzzer.mutator("po_text")(po.repair)

if __name__ == "__main__":
    fuzzer.main()
