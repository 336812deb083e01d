"""Number patterns as UTS #35 (part 3, sections 2 to 4) and Babel's manual define them."""

import decimal
import re
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Any, NamedTuple

from fuzz_atheris.support.cldr import locales, numerals
from fuzz_atheris.support.cldr.locales import VERSION
from fuzz_atheris.support.cldr.numerals import EXACT, Notation, needed_places, notation, trimmed
from fuzz_common import Draws, Quirks
from fuzzloom.values import decimals, text

ROUNDINGS = (*[decimal.ROUND_HALF_EVEN] * 4, decimal.ROUND_HALF_UP, decimal.ROUND_DOWN, decimal.ROUND_FLOOR)
_AFFIX = r"(?:'[^']*'|[^'#0@;])*"
_SUBPATTERN = rf"({_AFFIX})([#0@,]*(?:\.[#0]+)?(?:E\+?0+)?)({_AFFIX})"
_PATTERN = re.compile(rf"{_SUBPATTERN}(?:;{_SUBPATTERN})?")
# A half that was cut inside quotes: its number ends at the first other character, and may be empty.
_LOOSE_SUBPATTERN = re.compile(r"((?:'[^']*'|[^'#@.,0-9])*)([#@.,0-9E+]*)(.*)")
_AFFIX_TOKEN = re.compile(r"''|'(?:[^']|'')+'|¤+|.")
_QUOTED = re.compile(r"'([^']*)'")
_SPECIAL = "%‰;@¤"


class Pattern(NamedTuple):
    positive: tuple[str, str]
    negative: tuple[str, str]
    digits: str
    groups: tuple[int, ...]  # primary, secondary; or none
    whole: str
    fraction: str
    exponent: str


@lru_cache(maxsize=1024)
def parse(source: str) -> Pattern:
    match = _PATTERN.fullmatch(source)
    if not match:
        raise ValueError(f"{source!r} is not a number pattern")
    prefix, digits, suffix, minus_prefix, _, minus_suffix = match.groups()
    mantissa, _, exponent = digits.partition("E")
    whole, _, fraction = mantissa.partition(".")
    sizes = [len(group) for group in whole.split(",")[1:]]
    groups = (sizes[-1], sizes[-2:][0]) if sizes else ()
    negative = ("-" + prefix, suffix) if minus_prefix is None else (minus_prefix, minus_suffix)
    return Pattern((prefix, suffix), negative, digits, groups, whole.replace(",", ""), fraction, exponent)


@dataclass
class Style:
    """A locale, and the options that most formatting functions share."""

    locale: Any
    system: str = "latn"
    quantize: bool = True
    grouped: bool = True
    rounding: str = decimal.ROUND_HALF_EVEN

    @property
    def symbols(self) -> Notation:
        return notation(str(self.locale), self.system)

    def pattern(self, kind: str) -> str:
        """The locale's own pattern for decimal, percent or scientific numbers."""
        return str(getattr(self.locale, f"{kind}_formats")[None].pattern)

    def where(self) -> dict[str, Any]:
        """The arguments that choose the symbols."""
        system = {} if self.system == "latn" else {"numbering_system": self.system}
        return {"locale": str(self.locale), **system}

    def options(self) -> dict[str, Any]:
        """All the arguments, but for those that have their default."""
        switches = {"decimal_quantization": self.quantize, "group_separator": self.grouped}
        return self.where() | {name: False for name, on in switches.items() if not on}


def style(draws: Draws, *, plain: bool = False) -> Style:
    locale, flags = locales.locale(draws), draws.integer(0, 255)
    system = "latn"
    if flags & 3 == 3 and VERSION >= (2, 14):
        system = draws.choice(("default", *sorted(locale.number_symbols)))
    if plain:
        return Style(locale, system)
    return Style(locale, system, flags & 12 != 12, flags & 48 != 48, draws.choice(ROUNDINGS))


def number(draws: Draws) -> tuple[Any, Decimal]:
    """A Decimal, int, str or float as a caller might pass it, and the value that it stands for."""
    kind = draws.integer(0, 7)
    value = decimals.decimal(draws, 15, 7)
    if kind == 3:  # At or just under a power of ten, where rounding carries into a new digit.
        value = Decimal(10 ** draws.integer(1, 7) - draws.choice((1, 0, 5, 6))).scaleb(-draws.integer(0, 9))
    if kind == 4:
        value = decimals.decimal(draws, 4, 0).scaleb(-draws.integer(0, 9))
    given: Any = {5: int, 6: str, 7: float}.get(kind, Decimal)(value)
    return given, Decimal(str(given))


def custom_pattern(draws: Draws, signs: tuple[str, ...] = ("", "%", "‰")) -> str:
    kind = draws.integer(0, 3)
    fraction = "0" * draws.integer(0, 3) + "#" * draws.integer(0, 3)
    if kind == 3:
        whole = draws.choice(("0", "#", "00", "000"))
    else:
        whole = (
            "@" * draws.integer(1, 4) + "#" * draws.integer(0, 3) if kind == 2 else "0" * draws.integer(0, 5)
        )
        for size in draws.choice(((), (3,), (3, 2), (4,), (1,), (2, 4, 3))):
            head, comma, tail = whole.partition(",")
            head = head.rjust(size + 1, "#")
            whole = f"{head[:-size]},{head[-size:]}{comma}{tail}"
    digits = (whole or "#") + (f".{fraction}" if fraction and kind != 2 else "")
    if kind == 3:
        digits += draws.choice(("E", "E+")) + "0" * draws.integer(1, 3)
    sign = draws.choice(signs)
    prefix, suffix = draws.choice((("", sign), (sign, "")))
    positive = _literal(draws) + prefix + digits + suffix + _literal(draws)
    return positive + draws.choice(("", "", f";({positive})", f";{prefix}#{suffix}-"))


def _literal(draws: Draws) -> str:
    kind = draws.integer(0, 7)
    if kind < 6:
        return ("", "", "", " ", "x", "''")[kind]
    quoted = text.text(draws, 3, _SPECIAL + "'#0.,-E", min_length=1).replace("\n", " ")
    return "'" + quoted.replace("'", "''") + "'"


def kind_of(source: str) -> str:
    return "significant digits" if "@" in source else "exponent" if parse(source).exponent else "pattern"


def defused(source: str) -> str:
    """The pattern with plain letters in place of the quoted characters that are special outside quotes."""
    return _QUOTED.sub(lambda match: re.sub(f"[{_SPECIAL}]", "x", match[0]), source)


def _rounded(value: Decimal, places: int, how: Style, quirks: Quirks) -> Decimal:
    away_from_zero = value < 0 and how.rounding == decimal.ROUND_FLOOR
    if away_from_zero and quirks.bug("the sign is dropped before rounding"):
        value = value.copy_abs()
    return numerals.rounded(value, places, how.rounding).copy_abs()


def _significant(value: Decimal, pattern: Pattern, how: Style, quirks: Quirks) -> Decimal:
    least, most = pattern.whole.count("@"), len(pattern.whole.lstrip("#"))
    if pattern.whole[0] == "#" and quirks.bug("a leading # counts as a significant digit"):
        most = len(pattern.whole)
    if not value:
        return trimmed(Decimal(0), (most > 1) if quirks.leeway("the digits of zero") else least - 1)
    rounded = _rounded(value, most - 1 - value.adjusted(), how, quirks)
    if -1 >= rounded.adjusted() > value.adjusted() and quirks.bug("a carry in significant digits is lost"):
        rounded = rounded.scaleb(-1)
    return trimmed(rounded, least - 1 - rounded.adjusted())


def _digits(value: Decimal, pattern: Pattern, how: Style, places: int | None, quirks: Quirks) -> str:
    symbols, tail = how.symbols, ""
    least, most = (pattern.fraction.count("0"), len(pattern.fraction)) if places is None else (places, places)
    width = max(1, pattern.whole.count("0"))
    grouped = how.grouped
    if value.is_infinite():
        return str(numerals.symbols_of(str(how.locale), symbols.system).get("infinity", "∞"))
    if "@" in pattern.whole:
        shown, width = _significant(value, pattern, how, quirks), 1
        grouped = grouped or quirks.bug("significant digits ignore group_separator")
    else:
        power = 0
        if pattern.exponent:
            power = value.adjusted() - width + 1 if value else (1 - width) * quirks.leeway("zero's exponent")
            value = value.scaleb(-power, EXACT)
        if not how.quantize or (pattern.exponent and not most):
            most = max(most, needed_places(value))
        rounded = _rounded(value, most, how, quirks)
        if pattern.exponent:
            if rounded == 10**width and not quirks.bug("a mantissa is rounded up to ten"):
                rounded, power = rounded.scaleb(-1), power + 1
            sign = symbols.minus if power < 0 else symbols.plus * ("+" in pattern.exponent)
            tail = symbols.exponent + sign + str(abs(power)).zfill(pattern.exponent.count("0"))
        shown = trimmed(rounded, least)
        is_padded = len(str(int(shown))) < width
        if is_padded and not grouped and quirks.bug("group_separator=False drops leading zeros"):
            width = 1
    return numerals.write_in_groups(shown, symbols, pattern.groups if grouped else None, width) + tail


def _counted(value: Decimal, pattern: Pattern, quirks: Quirks) -> Decimal:
    """The number whose plural form a currency's name takes."""
    size = value.copy_abs().normalize()
    if pattern.exponent and quirks.bug("a currency's name agrees with the mantissa"):
        return size * Decimal(10) ** -size.adjusted() * Decimal(10) ** (max(1, pattern.whole.count("0")) - 1)
    return size


def _scale(affixes: str) -> int:
    return 2 if "%" in affixes else 3 if "‰" in affixes else 0


def paired(raw: str) -> str:
    """Babel undoes a pattern's quoting only once the number is in place."""
    return _QUOTED.sub(lambda match: match[1] or "'", raw)


def render(
    value: Decimal, source: str, how: Style, quirks: Quirks, currency: str = "", places: int | None = None
) -> str:
    pattern = parse(source)
    unquoted = _QUOTED.sub("", "".join(pattern.positive))
    value = value.scaleb(_scale(unquoted), EXACT)
    body = _digits(value, pattern, how, places, quirks) if pattern.digits else ""
    affixes = [
        _AFFIX_TOKEN.findall(part) for part in (pattern.negative if value.is_signed() else pattern.positive)
    ]
    meanings = {"-": "-"}
    if how.symbols.minus != "-" and value.is_signed() and not quirks.bug("the minus sign is ASCII"):
        meanings["-"] = how.symbols.minus
    if currency:
        meanings["¤"] = how.locale.currency_symbols.get(currency, currency)
        meanings["¤¤"] = currency
        if "¤¤¤" in source:
            meanings["¤¤¤"] = currency_name(currency, _counted(value, pattern, quirks), how.locale)
    raw = body.join("".join(meanings.get(token, token) for token in tokens) for tokens in affixes)
    if "'" in raw and quirks.bug("quotes are paired after the number is filled in"):
        return paired(raw)
    return body.join("".join(meanings.get(token) or unquote(token) for token in tokens) for tokens in affixes)


def render_quoted(value: Decimal, source: str, how: Style, quirks: Quirks) -> str:
    """Even in quotes, Babel splits a pattern at ; and scales for % and ‰, and counts digits for @."""
    if source == defused(source) or not quirks.bug("a quoted special character"):
        return render(value, source, how, quirks)
    (prefix, digits, suffix), *rest = (_LOOSE_SUBPATTERN.findall(half)[0] for half in source.split(";", 1))
    pattern, negative = parse(source), rest[0][::2] if rest else ("-" + prefix, suffix)
    if "@" in source and "@" not in pattern.whole and not pattern.exponent:
        least = "@" * max(1, pattern.whole.count("0"))
        pattern = pattern._replace(whole=least.ljust(len(pattern.whole), "#"))
    value = value.scaleb(_scale(source), EXACT)
    body = _digits(value, pattern, how, None, quirks) if digits else ""
    return paired(body.join(negative if value.is_signed() else (prefix, suffix)))


def unquote(token: str) -> str:
    return token[1:-1].replace("''", "'") or "'" if token[0] == "'" else token


def by_plural(forms: Mapping[str, Any], count: Any, locale: Any) -> Any:
    """The plural rules themselves are checked elsewhere."""
    return forms.get(locale.plural_form(count)) or forms.get("other")


def currency_name(currency: str, count: Any, locale: Any) -> str:
    forms = locale._data["currency_names_plural"].get(currency, {})
    return str(
        (count is not None and by_plural(forms, count, locale)) or locale.currencies.get(currency, currency)
    )


def render_long(value: Decimal, source: str, how: Style, quirks: Quirks) -> str:
    if len(value.as_tuple().digits) > 28 and quirks.bug("digits past the 28th are rounded away"):
        value = +value
    return render(value, source, how, quirks)


def blame_long(value: Decimal, source: str, result: object) -> str:
    """Babel rounds to the places that it will show, which fails if that takes more than 28 digits."""
    if not isinstance(result, decimal.InvalidOperation) or not value.is_finite():
        return "extreme"
    value = value.scaleb(_scale(source))
    needed = value.adjusted() + 1 + max(len(parse(source).fraction), needed_places(value))
    return "too long for the decimal context" if value and needed > 28 else "extreme"
