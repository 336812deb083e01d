"""Digits and decimals, often ones that carry or tie when they are rounded."""

from decimal import Decimal

from fuzzloom.values.reader import Reader


def digits(draws: Reader, count: int) -> str:
    """Exactly `count` ASCII digits: any, or a run that carries, ties or vanishes when it is rounded."""
    if count == 0:
        return ""
    style = draws.integer(0, 7)
    if style < 4:
        return str(draws.integer(0, 10**count - 1)).zfill(count)
    width = draws.integer(0, min(count - 1, 4))
    free = str(draws.integer(0, 10**width - 1)).zfill(width) if width else ""
    left = count - width
    if style == 4:
        return free + "9" * left
    if style == 5:
        return free + "5".ljust(left, "0")
    return free.ljust(count, "0") if style == 6 else free.zfill(count)


def whole_digits(draws: Reader, max_digits: int, min_digits: int = 1) -> str:
    """A natural number with no leading zero. Each length is as likely as any other."""
    drawn = digits(draws, draws.integer(min_digits, max_digits))
    return "1" + drawn[1:] if len(drawn) > 1 and drawn[0] == "0" else drawn


def decimal(draws: Reader, max_whole: int = 12, max_fraction: int = 6, *, signed: bool = True) -> Decimal:
    """A finite decimal with at most so many digits on each side of the point. Trailing zeros and -0 occur."""
    sign = "-" if signed and draws.integer(0, 3) == 3 else ""
    places = draws.integer(0, max_fraction)
    return Decimal(f"{sign}{whole_digits(draws, max_whole)}.{digits(draws, places)}")


def scientific_decimal(draws: Reader, max_exponent: int, max_digits: int = 6) -> Decimal:
    """A finite decimal whose exponent may be positive, such as 1.5E+7."""
    exponent = draws.integer_near(-max_exponent, max_exponent, 28, -28, 308)
    return Decimal(f"{draws.choice('++-')}{whole_digits(draws, max_digits)}E{exponent}")


def non_finite(draws: Reader) -> Decimal:
    return Decimal(draws.choice(("NaN", "Infinity", "-Infinity", "-NaN", "sNaN", "NaN7")))
