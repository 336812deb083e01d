import json
import shutil
import subprocess
from random import Random

import pytest
from babel import Locale, core, dates, lists, localedata, numbers, plural, support, units, util
from babel.messages import Catalog, checkers, extract, jslexer, mofile, plurals, pofile
from hypothesis import given
from hypothesis import strategies as st

from fuzz_atheris.support.catalogs import entries, mo, po, sources
from fuzz_common import Draws, Quirks
from tests.suite.planting import ROOT, Fault, fuzzer, known_signatures, new_failures

Number, Field, Parser = numbers.NumberPattern, dates.DateTimeFormat, pofile.PoFileParser
NUMBER = "a number is written as its pattern says"
DATE = "a date is written as its pattern says"
READ = "what is written is read back"
DATA = "an answer follows the locale's data"
CATEGORY = "a category is the rule's"
PO_READ = "a valid PO file is read"
HEADER = "a header's fields are kept"
FORMS = "a plural has the catalogue's forms"
REFUSED = "a malformed number is refused"
LOOK_UP = "a look-up finds the translation"
EXTRACTED, UPDATE = "each message is extracted", "an update keeps every translation"

FAULTS = [
    Fault(extract.extract_python, "buf.append(val)", "buf[:] = [val]", EXTRACTED, "extracted_messages"),
    Fault(extract.extract_javascript, "!= 'function'", "!= ''", EXTRACTED, "extracted_messages"),
    Fault(jslexer._tokenize, "if may_divide:", "if True:", EXTRACTED, "extracted_messages"),
    Fault(util.pathmatch, "'*': '[^/]+'", "'*': '.+'", EXTRACTED, "extracted_folder"),
    Fault(support.LazyProxy.__le__, "<=", "<", "a lazy string acts as its value", "lazy_text"),
    Fault(Catalog.update, "if matches:", "if False:", UPDATE, "catalog_update"),
    Fault(Catalog._to_fuzzy_match_key, "matchkey.lower().strip()", "'same'", UPDATE, "catalog_update"),
    Fault(
        plurals.get_plural,
        "Tuple(tup)",
        "Tuple((tup[0] + 1, tup[1]))",
        "each plural form is used",
        "plural_in_locale",
    ),
    Fault(
        numbers._get_compact_format,
        "abs_number < magnitude",
        "abs_number <= magnitude",
        NUMBER,
        "compact_number",
    ),
    Fault(Number._format_int, "gsize = self.grouping[1]", "pass", NUMBER, "number_in_locale"),
    Fault(Number.compute_scale, "scale = 3", "scale = 2", NUMBER, "number_pattern"),
    Fault(Number._format_significant, "minimum - i", "minimum", NUMBER, "number_pattern"),
    Fault(Number.apply, "currency and currency_digits", "currency", NUMBER, "currency"),
    Fault(
        Number._quantize_value,
        "return get_infinity_symbol(",
        "return '0' + get_infinity_symbol(",
        NUMBER,
        "extreme_number",
    ),
    Fault(numbers.format_compact_decimal, "locale, fraction_digits)", "locale, 0)", NUMBER, "compact_number"),
    Fault(
        numbers.format_compact_decimal,
        "format = locale.decimal_formats[None]",
        "format = '000'",
        "a number with no compact form keeps its digits",
        "compact_number",
    ),
    Fault(
        numbers.format_compact_decimal,
        "format = locale.decimal_formats[None]",
        "format = '00000'",
        "NaN is written with no digit",
        "extreme_number",
    ),
    Fault(numbers._remove_trailing_zeros_after_decimal, ".rstrip(", ".strip(", READ, "number_parsing"),
    Fault(numbers.parse_decimal, "if strict and", "if False and", REFUSED, "number_parsing"),
    Fault(
        numbers.parse_decimal,
        "return parsed",
        "return parsed if strict else abs(parsed)",
        "strict mode only refuses more",
        "number_text",
    ),
    Fault(numbers.get_territory_currencies, "end >= start_date", "end > start_date", DATA, "currency_data"),
    Fault(units.format_compound_unit, "denominator_value == 1:", "denominator_value <= 2:", DATA, "measure"),
    Fault(lists.format_list, "[2:-1]", "[2:3]", DATA, "list_of_items"),
    Fault(Field.format_day_of_week_in_month, "day - 1", "day", DATE, "date_field"),
    Fault(Field.get_week_number, ">= self.locale.min", "> self.locale.min", DATE, "week_date"),
    Fault(dates.get_timezone_gmt, "abs(seconds)", "seconds", DATE, "time_zone"),
    Fault(
        dates.get_timezone_name, "if name and name != NO_INHERITANCE_MARKER", "if False", DATA, "time_zone"
    ),
    Fault(
        dates._ensure_datetime_tzinfo,
        "dt.astimezone(get_timezone(tzinfo))",
        "dt.replace(tzinfo=tzinfo)",
        DATE,
        "date_in_locale",
    ),
    Fault(dates.untokenize_pattern, "not any(", "not all(", "untokenize undoes tokenize", "date_pattern"),
    Fault(
        dates.split_interval_pattern,
        "seen_fields.clear()",
        "pass",
        "an interval is split where a field repeats",
        "date_pattern",
    ),
    Fault(
        dates.match_skeleton,
        "distance < best_distance",
        "distance > best_distance",
        "a skeleton gives the closest pattern",
        "skeleton",
    ),
    Fault(
        Field.extract,
        "return self.value.month",
        "return 1",
        "an interval uses its greatest difference",
        "interval",
    ),
    Fault(
        dates.format_timedelta,
        "value >= threshold",
        "value > threshold",
        "a duration is counted in the right unit",
        "duration",
    ),
    Fault(
        support.Format.time,
        "tzinfo=self.tzinfo",
        "tzinfo=None",
        "Format passes its arguments on",
        "format_wrapper",
    ),
    Fault(dates._expand_two_digit_year, "expanded - 100", "expanded", READ, "date_parsing"),
    Fault(dates.parse_time, "hour != 12", "True", READ, "time_parsing"),
    Fault(
        dates.parse_time,
        "minute = second = 0",
        "minute = second = 1",
        "a parsed date is made of the text's numbers",
        "date_text",
    ),
    Fault(
        plural.extract_operands,
        "len(no_trailing)",
        "len(trailing)",
        "plural operands are CLDR's",
        "plural_in_locale",
    ),
    Fault(plural.within_range_list, "<= max_", "< max_", CATEGORY, "plural_in_locale"),
    Fault(plural._GettextCompiler.compile_relation, "<=", "<", CATEGORY, "plural_rule"),
    Fault(
        plural._UnicodeCompiler.compile_not,
        "negated=True",
        "negated=False",
        "a rule prints as itself",
        "plural_rule",
    ),
    Fault(
        plural.to_gettext,
        "_GettextCompiler()",
        "_UnicodeCompiler()",
        "a compiled rule uses only n",
        "plural_rule",
    ),
    Fault(
        plurals.get_plural,
        "PLURALS[locale.language]",
        "DEFAULT_PLURAL",
        "Plural-Forms follow CLDR",
        "plural_in_locale",
    ),
    Fault(core.parse_locale, ">= 5", "> 5", "ValueError", "locale_identifier"),
    Fault(core.parse_locale, ".title()", "", "an identifier is split and joined", "locale_identifier"),
    Fault(
        core.parse_locale,
        'raise ValueError(f"{identifier!r}',
        'ValueError(f"{identifier!r}',
        "a malformed identifier is refused",
        "locale_identifier",
    ),
    Fault(
        Locale.__eq__, "self.modifier ==", "other.modifier ==", "a locale keeps its parts", "locale_lookup"
    ),
    Fault(Locale.__str__, "self.territory", "None", "a parsed locale can be used", "locale_text"),
    Fault(
        core.negotiate_locale,
        "locale.lower()",
        "locale",
        "the first possible locale is chosen",
        "locale_choice",
    ),
    Fault(
        Locale.quarters.fget,
        "self._data",
        "Locale(self.language)._data",
        "a locale has its own data",
        "locale_inheritance",
    ),
    Fault(pofile.escape, "'\\\\t'", "' '", "a PO file holds its entries", "po_writing"),
    Fault(
        pofile.normalize,
        "size + length < width",
        "size < width",
        "a PO file keeps to its width",
        "po_writing",
    ),
    Fault(Parser._process_comment, "rpartition", "partition", "a PO file is read back", "po_writing"),
    Fault(
        pofile.generate_po, "previous_id) > 1", "previous_id) > 2", "a previous msgid is kept", "po_previous"
    ),
    Fault(Parser._add_message, "not self.ignore_obsolete", "True", PO_READ, "po_reading"),
    Fault(Parser._process_string_continuation_line, "s.append(", "s.insert(0, ", PO_READ, "po_text"),
    Fault(Catalog._set_mime_headers, "parts[:-1]", "parts[:1]", HEADER, "po_header"),
    Fault(Parser._add_message, "idx >= self", "idx > self", "IndexError", "po_plural_forms"),
    Fault(Parser._invalid_pofile, "if self.abort_invalid", "if False", FORMS, "po_plural_forms"),
    Fault(Parser._add_message, "['' for", "['?' for", FORMS, "po_plural_forms"),
    Fault(
        pofile.generate_po,
        "except IndexError:",
        "except IndexError:\n" + " " * 20 + "continue",
        FORMS,
        "po_plural_forms",
    ),
    Fault(Parser.parse, "if not self.counter and", "if False and", HEADER, "po_preamble"),
    Fault(Catalog.__init__, "or 'VERSION'", "or ''", HEADER, "po_preamble"),
    Fault(numbers.parse_decimal, "if not strict and", "if True and", REFUSED, "number_spaces"),
    Fault(numbers.parse_number, "group_symbol in SPACE_CHARS", "True", REFUSED, "number_spaces"),
    Fault(numbers.parse_number, "group_symbol in SPACE_CHARS", "False", READ, "number_spaces"),
    Fault(mofile.write_mo, "use_fuzzy or ", "", "an MO file holds its entries", "mo_writing"),
    Fault(mofile.write_mo, "messages.sort()", "pass", "an MO file's keys are sorted", "mo_writing"),
    Fault(mofile.read_mo, "context=ctxt", "context=None", "an MO file is read", "mo_reading"),
    Fault(mofile.read_mo, "tend < buflen", "tend <= buflen", "a broken MO file is refused", "mo_reading"),
    Fault(support.NullTranslations.npgettext, "self.plural(num)", "0", LOOK_UP, "mo_writing"),
    Fault(support.Translations.add, "translations.add_fallback(self)", "pass", LOOK_UP, "translation_lookup"),
    Fault(Catalog.__setitem__, "flags |=", "flags &=", "a repeated key is merged", "catalog_editing"),
    Fault(
        Catalog.is_identical,
        "keys() | other",
        "keys() & other",
        "identical means the same entries",
        "catalog_editing",
    ),
    Fault(
        Catalog.update,
        "message.flags |= oldmsg.flags",
        "pass",
        "an update keeps every translation",
        "catalog_update",
    ),
    Fault(
        checkers._validate_format,
        "len(a) != len(b)",
        "len(a) < len(b)",
        "the format check agrees with %",
        "format_checker",
    ),
    Fault(checkers.num_plurals, "!= catalog", "> catalog", "the plural check counts forms", "format_checker"),
]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "babel", runs=1000)


# Each changes the wrong answer of a known bug, which is named by the end of its message.
OTHER_WRONG_ANSWERS = [
    (
        "PO file holds its entries (an empty context)",
        Fault(pofile.generate_po, "message.string or ''", "'?'"),
    ),
    (
        "(a newline after trailing white space)",
        Fault(pofile.normalize, "del lines[-1]", "lines[-2:] = [' ']"),
    ),
    ("(a spaced file name in a legacy charset)", Fault(pofile.write_po, "'backslashreplace'", "'replace'")),
    ("(a tab in a file name)", Fault(pofile._enclose_filename_if_necessary, '"\\t" not in filename', "True")),
    ("(a file name with two dashes)", Fault(pofile.generate_po, "' '.join(locs)", "' '.join(locs) + '0'")),
    ("(wrapped like a comment)", Fault(pofile.generate_po, "previous_id[0],", "previous_id[0] + '?',")),
    (
        "(octal escapes)",
        Fault(pofile.unescape, "sub(replace_escapes, string[1:-1])", "sub('', string[2:-1])"),
    ),
    ("(tab after keyword)", Fault(Parser._process_keyword_line, "self._invalid_pofile(", "print(")),
    ("(a header that is not UTF-8)", Fault(Parser.parse, "self.catalog.charset", "'ascii'")),
    (
        "(a first msgid that is not UTF-8)",
        Fault(Parser.parse, "line.decode(", "line.rstrip(b'x').title().decode("),
    ),
    (
        "(xgettext's Plural-Forms)",
        Fault(Catalog._set_mime_headers, "('nplurals', 2))", "('nplurals', 2), 8)"),
    ),
    (
        "MO file holds its entries (an empty context)",
        Fault(mofile.write_mo, "strs += msgstr", "strs += b'?' + msgstr"),
    ),
    ("by upgettext)", Fault(support.NullTranslations.upgettext, "str(message)", "context")),
    ("(a new plural has two forms)", Fault(Catalog.update, "+ ([''] *", "+ (['?'] *")),
    (
        "(an entry from an older CLDR)",
        Fault(plurals.get_plural, "_PluralTuple(tup)", "_PluralTuple((1, '1'))"),
    ),
    ("(a region with rules of its own)", Fault(plurals.get_plural, "PLURALS[locale.language]", "(1, '1')")),
    ("(c or e)", Fault(plural.to_gettext, "'.join(result)", "'.join(result).replace(');', ' + c + e);')")),
    ("(an apostrophe)", Fault(dates.untokenize_pattern, "append(tok_value)", "append('?' + tok_value)")),
    ("(hour 24)", Fault(dates.parse_time, "time(hour,", "time(hour % 23,")),
    ("(a day period that is not AM or PM)", Fault(dates.parse_time, "time(hour,", "time(hour, 99 +")),
    (
        "read back (two apostrophes)",
        Fault(numbers.parse_decimal, "if strict and", "parsed += 1\n    if strict and"),
    ),
    ("refused (two apostrophes)", Fault(numbers.parse_decimal, "return parsed", "return parsed + 1")),
    ("(padded with zeros)", Fault(numbers.format_compact_currency, "n(format)", "n('0' + format)")),
    (
        "(a negative subpattern is appended)",
        Fault(numbers.format_compact_currency, "n(format)", "n(format + '0')"),
    ),
    (
        "(a quoted special character)",
        Fault(Number.apply, "return retval", "return retval + '?' * (not self.number_pattern)"),
    ),
    (
        "(a style that inherits some of its frames)",
        Fault(lists.format_list, "patterns['start']", "patterns['?']"),
    ),
    ("(a field that cannot be compared)", Fault(Field.extract, "str(char)[0]", "str(char)[0].lower()")),
    (
        "(a modifier with a slash)",
        Fault(localedata.get_locale_data, "try:", "name = 'ja' * ('/' in name) or name\n    try:"),
    ),
    (
        "(white space)",
        Fault(localedata.load, "open(filename,", "open(filename.replace(name, name.strip() + '?'),"),
    ),
    ("(modifier)", Fault(Locale.parse, "parts[:2]", "(*parts[:2], None, None, 'x')")),
    ("replaces the given one)", Fault(Locale.parse, "modifier2 = None", "modifier2 = 'x'")),
]


@pytest.mark.parametrize(("bug", "fault"), OTHER_WRONG_ANSWERS)
def test_a_known_bug_excuses_only_its_own_wrong_answer(monkeypatch, bug, fault):
    metas = ROOT.glob("known/babel/*/meta.json")
    [folder] = [meta.parent for meta in metas if json.loads(meta.read_bytes())["message"].endswith(bug)]
    harness, known, data = fuzzer("babel"), known_signatures("babel"), (folder / "input").read_bytes()
    assert {failure.signature for failure in harness.run(data).failures} <= known
    fault.plant(monkeypatch)
    assert {failure.signature for failure in harness.run(data).failures} - known


def test_a_number_that_just_fits_the_decimal_context_may_not_be_refused(monkeypatch):
    Fault(Number._quantize_value, "(quantum)", "(quantum, context=decimal.Context(26))").plant(monkeypatch)
    causes = {failure.cause for failure in new_failures("babel", "extreme_number", runs=300)}
    assert "extreme" in causes


@given(st.binary(max_size=300), st.sampled_from([1, 3, 1000]))
def test_the_reference_po_reader_undoes_the_reference_writer(data, piece):
    drawn = entries.entries(Draws(data), forms=3)
    assert po.read(po.write(drawn, piece=piece)) == [each.bare() for each in drawn]


@pytest.mark.skipif(not shutil.which("msgfmt"), reason="GNU gettext is not installed")
@pytest.mark.parametrize("dialect", po.DIALECTS)
def test_gnu_msgfmt_reads_each_dialect_as_we_mean_it(dialect):
    rng = Random(0)
    header = entries.Entry(("",), ("Content-Type: text/plain; charset=utf-8\n",))
    # msgfmt wants a message and its translation to begin and end alike, if with a newline.
    texts = [f"<{entries.phrase(Draws(rng.randbytes(40)))}>" for _ in range(60)]
    drawn = [
        entries.Entry((f"{at}{text}",), (text,), [None, "", text][at % 3]) for at, text in enumerate(texts)
    ]
    source = po.write([header, *drawn], dialect, piece=4).encode()
    compiled = subprocess.run(
        ["msgfmt", "-o", "-", "-"], input=source, capture_output=True, check=True
    ).stdout
    assert mo.read(compiled) == sorted(mo.pair(each, "utf-8") for each in drawn)


@pytest.mark.skipif(not shutil.which("xgettext"), reason="GNU gettext is not installed")
def test_gnu_xgettext_finds_the_messages_that_we_put_in_python():
    rng = Random(0)
    calls = [sources.call(Draws(rng.randbytes(80)), "python", "ascii") for _ in range(150)]
    # Older releases of xgettext do not know f-strings.
    calls = [each for each in calls if all(style != "f-string" for _, _, style in each.arguments)]
    keywords = ["N_", "pgettext:1c,2", "npgettext:1c,2,3", "dpgettext:2c,3", "dnpgettext:2c,3,4"]
    command = [
        "xgettext",
        "-L",
        "Python",
        "--omit-header",
        "-o",
        "-",
        *(f"-k{each}" for each in keywords),
        "-",
    ]
    source = "".join(each.source for each in calls).encode()
    found = po.read(subprocess.run(command, input=source, capture_output=True, check=True).stdout.decode())
    meant = sources.messages("", calls, False, "\n", Quirks())
    keys = {(context, ids if isinstance(ids, str) else ids[0]) for _, ids, _, context in meant}
    assert {each.key for each in found} - {(None, "no")} == keys  # It takes a definition for a call.


def test_the_mutator_of_po_text_makes_valid_files_of_anything():
    rng, payload, valid = Random(0), b"", 0
    for _ in range(200):
        at = rng.randrange(len(payload) + 1)
        payload = po.repair(payload[:at] + rng.randbytes(2) + payload[at:], rng)
        valid += bool(po.ordinary_entries(payload.decode()))
    assert valid > 180
