"""gettext catalogues: PO and MO files, look-ups, updates and checkers."""

import gettext
import re
import struct
from dataclasses import replace
from functools import partial
from io import BytesIO
from random import Random

from babel import support
from babel.messages import Message, TranslationError, checkers, mofile, pofile
from babel.messages.plurals import get_plural

from fuzz_atheris.support.babel import rules
from fuzz_atheris.support.babel.calls import Call
from fuzz_atheris.support.catalogs import (
    blame,
    entries,
    headers,
    lookups,
    mo,
    placeholders,
    po,
    triggers,
    updates,
)
from fuzz_atheris.support.cldr import locales
from fuzz_atheris.support.cldr.locales import VERSION
from fuzz_common import Case, attempt, explain, raises
from fuzzloom.values import text


def po_writing(case: Case) -> None:
    """A written catalogue holds its entries under every option, for our reader and for Babel's."""
    code, charset = case.choice((None, *locales.VARIED_LOCALES)), case.choice(entries.CHARSETS)
    drawn = entries.entries(case, get_plural(code)[0] if code else 2, charset)
    options = entries.write_options(case, drawn)
    width = options["width"]
    for trigger, given in triggers.stages(drawn, charset):
        data = entries.written(pofile.write_po, entries.build(given, locale=code, charset=charset), **options)
        source, expected = data.decode(charset), entries.as_written(given, options)
        held = (po.read(po.as_text_mode_gives(source)) or [])[0 if options.get("omit_header") else 1 :]
        wrong = blame.writing(held, expected, width)
        case.check(not wrong, "a PO file holds its entries", wrong, source=source, given=given)
        overlong = po.overlong_line(source, width)
        case.check(not overlong, "a PO file keeps to its width", source=source, line=overlong)
        if wrong:
            if not len({each.key for each in held}) == len(held) == len(expected):
                return
            # The comments must still come back, beside the strings that the file does hold.
            expected = [
                replace(each, ids=kept.ids, strings=kept.strings, context=kept.context)
                for each, kept in zip(expected, held, strict=True)
            ]
        found = entries.of_catalog(pofile.read_po(BytesIO(data), code, charset=charset, abort_invalid=True))
        wrong = blame.read_back(found, expected, trigger, width, charset)
        case.check(not wrong, "a PO file is read back", wrong, source=source, given=given, found=found)


def po_previous(case: Case) -> None:
    """The lines that start with #| are a valid msgid, and spell the one that the entry had before."""
    previous = tuple(entries.phrase(case, min_length=1) for _ in case.times(1, 2))
    catalog = entries.build([])
    catalog.add("new", "x", previous_id=previous)
    source = entries.written(pofile.write_po, catalog, omit_header=True, include_previous=True).decode()
    kept = po.previous_ids(source) == previous
    cause = None if kept else blame.previous(previous, source, 'msgid "new"\nmsgstr "x"\n\n')
    case.check(kept, "a previous msgid is kept", cause, ids=previous, source=source)


def po_reading(case: Case) -> None:
    """A valid PO file gives its entries, however its strings are cut, spaced and escaped."""
    dialect, piece, skip = case.choice(po.DIALECTS), case.choice((1000, 1, 2, 5)), case.one_in(8)
    given = entries.entries(case, 2)
    if VERSION < (2, 17):  # The marks around a spaced file name were not known yet.
        given = triggers.without_in_file_names("[ \t]", given)
    for each in dict.fromkeys(("plain", dialect)):
        source = po.write(given, each, piece)
        call = Call(pofile.read_po, po.as_file(case, source), ignore_obsolete=skip, abort_invalid=True)
        catalog = attempt(call, pofile.PoFileError)
        found = catalog if isinstance(catalog, pofile.PoFileError) else entries.of_catalog(catalog)
        wrong = blame.reading(found, entries.as_written(given, {"ignore_obsolete": skip}), each, source)
        if not case.check(not wrong, "a valid PO file is read", wrong, source=source, found=found):
            return


def po_plural_forms(case: Case) -> None:
    """A plural with too few forms is padded, when written and when read; one with too many is refused."""
    code = case.choice(locales.VARIED_LOCALES)
    forms = get_plural(code)[0]
    strings = tuple(text.word(case, 3) for _ in case.times(1, forms + 2))
    given = entries.Entry(("one", "many"), strings, obsolete=case.one_in(8))
    padded = [replace(given, strings=strings + ("",) * (forms - len(strings)))]
    call = Call(pofile.read_po, po.as_file(case, po.write([given])), code, abort_invalid=True)
    if len(strings) > forms:
        refused = raises(call, pofile.PoFileError)
        case.check(refused, "a plural has the catalogue's forms", "too many", given=given, locale=code)
        return
    source = entries.written(pofile.write_po, entries.build([given], locale=code), omit_header=True).decode()
    for how, found in ("read", entries.of_catalog(call())), ("written", po.read(source)):
        case.equal(found, padded, "a plural has the catalogue's forms", how)


def po_preamble(case: Case) -> None:
    """The comment and fuzzy flag of a header are kept, even with no entry; missing fields have defaults."""
    source, attributes = headers.preamble(case)
    first = pofile.read_po(po.as_file(case, source), abort_invalid=True)
    second = pofile.read_po(BytesIO(entries.written(pofile.write_po, first)), abort_invalid=True)
    for catalog in first, second:
        for name, expected in attributes.items():
            actual = getattr(catalog, name)
            case.check(actual == expected, "a header's fields are kept", name, source=source, actual=actual)


def po_header(case: Case) -> None:
    """Header fields are read, and kept in PO and MO files. Blanks and xgettext's placeholders do no harm."""
    source, attributes = headers.header(case)
    for name, kept, actual in headers.kept(source, attributes, as_bytes=case.boolean()):
        case.check(kept, "a header's fields are kept", name, source=source, actual=actual)


def po_text(case: Case) -> None:
    """Any text is read or refused with PoFileError. Valid, or once repaired, it gives what we read."""
    check_po_text(case, source := case.text())
    if not po.ordinary_entries(source):
        check_po_text(case, po.repair(case.data, Random(case.data)).decode(), "repaired PO text")


def check_po_text(case: Case, source: str, name: str = "PO text") -> None:
    # Each plural is padded to the header's nplurals, so a long number would only ask for memory.
    source = re.sub(r"(?is)(nplurals\D*\d{4})[\d_]+", r"\1", source)
    expected = po.ordinary_entries(source)
    case.share(f"valid {name}", expected)
    read = Call(pofile.read_po, source.split("\n"), abort_invalid=True)
    if expected is None:
        with case.part("any text"), case.allow(pofile.PoFileError):
            read()
        return
    found = [each.bare() for each in entries.of_catalog(read())]
    wrong = entries.difference(found, entries.as_written(expected, {}))
    case.check(not wrong, "a valid PO file is read", wrong, source=source, found=found)


def mo_writing(case: Case) -> None:
    """An MO file holds the finished translations in byte order, for gettext's reader, Babel's and ours."""
    code, charset = case.choice(locales.VARIED_LOCALES), case.choice(entries.CHARSETS)
    (forms, expression), use_fuzzy, count = get_plural(code), case.boolean(), case.integer(0, 30)
    for _, given in triggers.stages(entries.entries(case, forms, charset, notes=False), charset):
        catalog, expected = entries.build(given, locale=code, charset=charset), mo.compiled(given, use_fuzzy)
        pairs = mo.read(data := entries.written(mofile.write_mo, catalog, use_fuzzy=use_fuzzy))
        wrong = explain(sorted(pairs), partial(mo.pairs, expected, charset), "other pairs")
        case.check(not wrong, "an MO file holds its entries", wrong, given=given, data=data)
        disorder = mo.disorder([key for key, _ in pairs], charset)
        case.check(not disorder, "an MO file's keys are sorted", disorder, given=given, data=data)
        if wrong:
            return
        reader = case.choice((gettext.GNUTranslations, support.Translations))(BytesIO(data))
        for each in expected:
            form = rules.compile_c(expression)(count) if len(each.ids) > 1 else 0
            got = lookups.call(reader, each.context, each.ids, count).gives(each.strings[form], "compiled")
            case.check(got.ok, "a look-up finds the translation", **got.facts)


def mo_reading(case: Case) -> None:
    """An MO file of either byte order gives its entries, and a broken one is refused."""
    charset = case.choice(entries.CHARSETS)
    expected = mo.compiled(entries.entries(case, 2, charset, notes=False), use_fuzzy=True)
    data = mo.write(expected, charset, case.choice("<>"))
    found = entries.of_catalog(mofile.read_mo(BytesIO(data)))
    wrong = entries.difference(found, sorted(expected, key=lambda each: mo.pair(each, charset)))
    case.check(not wrong, "an MO file is read", wrong, expected=expected, actual=found)
    broken = data[: -case.integer_near(1, len(data))] if case.boolean() else b"?" + data[1:]
    refused = raises(Call(mofile.read_mo, BytesIO(broken)), OSError, struct.error)
    case.check(refused, "a broken MO file is refused", data=broken)


def translation_lookup(case: Case) -> None:
    """A message comes from the first catalogue that has it, in the order that joining them documents."""
    first, second = lookups.catalogue(case, "A"), lookups.catalogue(case, "B")
    how, (context, whole), count = case.choice(lookups.JOINS), lookups.key(case), case.integer(0, 3)
    prefix, ids = case.choice(("", "d", "u", "ud")), whole[: case.choice((2, 2, 1))]
    order = lookups.search_order(first, second, how, "d" in prefix)
    expected = lookups.translation(order, context, ids, count)
    method = prefix.strip("d") + ("pgettext" if context else "gettext")
    missed = f"the singular of a plural, by {method}"
    call = lookups.call(lookups.joined(first, second, how), context, ids, count, prefix)
    got = call.gives(expected, lambda actual: missed if ids != whole and actual == ids[0] else how)
    case.check(got.ok, "a look-up finds the translation", first=first, second=second, **got.facts)


def catalog_editing(case: Case) -> None:
    """A key that is added twice keeps all its notes, and catalogues are identical if their entries are."""
    one, other = (entries.entry(case, 2, "utf-8", notes=True) for _ in range(2))
    other = replace(other, ids=(one.ids[0], *other.ids[1:]), context=one.context)
    merged = entries.of_catalog(entries.build([one, other]))
    wrong = entries.difference(merged, [updates.repeated(one, other)])
    case.check(not wrong, "a repeated key is merged", wrong, one=one, other=other)
    rivals = [[one], [replace(one, flags=frozenset("x"))], []]
    answers = [entries.build([one]).is_identical(entries.build(each)) for each in rivals]
    case.check(answers == [True, False, False], "identical means the same entries", entry=one)


def catalog_update(case: Case) -> None:
    """An update gives the template's entries, keeps their translations, marks guesses, and loses nothing."""
    code, may_guess = case.choice(locales.VARIED_LOCALES), case.boolean()
    given = [replace(each, obsolete=False) for each in entries.entries(case, get_plural(code)[0])]
    template, catalog = updates.revised(case, given), entries.build(given, locale=code)
    old = {each.key: each for each in entries.of_catalog(catalog)}
    catalog.update(entries.build(template), no_fuzzy_matching=not may_guess)
    wrong = updates.fault(old, template, catalog, may_guess)
    found = wrong and entries.of_catalog(catalog)
    case.check(
        not wrong, "an update keeps every translation", wrong, given=given, template=template, found=found
    )


def format_checker(case: Case) -> None:
    """A translation with equivalent placeholders passes; one that would make `%` raise does not."""
    shape, source = case.choice(placeholders.SHAPES), placeholders.placeholders(case, case.boolean(), least=1)
    changed = placeholders.altered(case, source)
    msgid, msgstr = placeholders.spell(case, source), placeholders.spell(case, changed)
    message = Message(*placeholders.message(shape, msgid, msgstr))
    refused = raises(Call(checkers.python_format, None, message), TranslationError)
    if (same := placeholders.equivalent(changed, source)) or placeholders.breaks(msgstr, source):
        cause = "a * width" if "*" in msgid + msgstr and shape == "singular" else shape
        case.check(refused != same, "the format check agrees with %", cause, msgid=msgid, msgstr=msgstr)
    code = case.choice(locales.VARIED_LOCALES)
    refused = raises(Call(checkers.num_plurals, entries.build([], locale=code), message), TranslationError)
    fits = shape == "singular" or len(message.string or ()) == get_plural(code)[0]
    case.check(refused != fits, "the plural check counts forms", shape=shape, locale=code)
