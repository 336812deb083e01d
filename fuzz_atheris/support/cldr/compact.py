"""Compact numbers, such as 12K (UTS #35, part 3, section 2.4.1)."""

import re
from decimal import Decimal

from fuzz_atheris.support.cldr import numbers
from fuzz_atheris.support.cldr.numbers import Style, parse
from fuzz_atheris.support.cldr.numerals import trimmed
from fuzz_common import Draws, Quirks
from fuzzloom.values import decimals


def number(draws: Draws) -> Decimal:
    """Any size up to 10**17, often a small multiple of a power of ten or just under one."""
    if draws.boolean():
        return decimals.decimal(draws, 17, 2)
    lead = Decimal(draws.choice(("1", "2", "5", "21", "1.5", "0.9995", "0.99949", "-1", "11", "3")))
    return Decimal(f"{lead * Decimal(10) ** draws.integer(0, 16):f}")


def render(value: Decimal, kind: str, currency: str, places: int, how: Style, quirks: Quirks) -> str | None:
    """None where the locale has no compact form for a number of this size."""
    table = (how.locale.compact_currency_formats if currency else how.locale.compact_decimal_formats)[kind]
    sizes = sorted(map(int, table["other"]))
    size = max((size for size in sizes if size <= abs(value)), default=0)
    source = table["other"][str(size)].pattern if size else "0"
    if source == "0":
        return None
    zeros = parse(source).whole.count("0")
    if ";" in source and quirks.bug("the zeros of a negative subpattern are counted"):
        zeros = source.count("0")
    divisor = size // 10 ** (zeros - 1)
    if not divisor:
        return ""
    shown = (value / divisor).quantize(Decimal(1).scaleb(-places)).normalize()
    following = next((larger for larger in sizes if larger > size), None)
    if following and abs(shown) * divisor >= following:
        return render(Decimal(following).copy_sign(value), kind, currency, places, how, quirks)
    forms = ("1" if shown == 1 else "", how.locale.plural_form(abs(shown)), "other")
    source = next(table[form][str(size)] for form in forms if str(size) in table.get(form, ())).pattern
    if currency and "¤" not in source:
        return None
    return numbers.render(shown, source, Style(how.locale, how.system, quantize=False), quirks, currency)


def shows_value(output: str, value: Decimal, places: int) -> bool:
    """Whether the output has the digits of the value, whole or rounded, whatever stands around them."""
    digits = re.sub(r"[^0-9]", "", output)
    return digits in [f"{trimmed(abs(form), 0):f}".replace(".", "") for form in (value, round(value, places))]


def blame_whole(value: Decimal, currency: str, how: Style, output: str) -> str | None:
    """Babel makes a pattern for small amounts out of the zeros and signs of the first compact one."""
    patterns = (each.pattern for each in how.locale.compact_currency_formats["short"]["other"].values())
    first = next((pattern for pattern in patterns if "¤" in pattern), "") if currency else ""
    if ";" not in first and "00" not in first:
        return None
    positive, _, negative = re.sub(r"(\s)\s+", r"\1", re.sub(r"[^0\s¤;]", "", first)).strip().partition(";")
    bugs, style = Quirks(("the minus sign is ASCII",)), Style(how.locale, how.system, quantize=False)
    appended = negative.replace("¤", how.locale.currency_symbols.get(currency, currency))
    if output != numbers.render(value, positive, style, bugs, currency) + appended:
        return None
    return "a negative subpattern is appended" if negative else "padded with zeros"
