"""The plural model that several fuzzers share."""

from decimal import Decimal

import pytest

from fuzz_atheris.support.cldr import plurals


@pytest.mark.parametrize(
    ("number", "ivwft"),
    [
        ("7", (7, 0, 0, 0, 0)),
        ("7.00", (7, 2, 0, 0, 0)),
        ("-2.0450", (2, 4, 3, 450, 45)),
        ("0.011", (0, 3, 3, 11, 11)),
        ("3E+30", (3 * 10**30, 0, 0, 0, 0)),
    ],
)
def test_operands_come_from_the_digits_as_written(number, ivwft):
    assert plurals.operands(Decimal(number))[:5] == ivwft


@pytest.mark.parametrize(
    ("locale", "ordinal", "categories"),
    [
        ("en", False, {"1": "one", "1.0": "other", "0": "other"}),
        ("en", True, {"1": "one", "22": "two", "103": "few", "113": "other"}),
        ("ru", False, {"21": "one", "3": "few", "12": "many", "1.5": "other"}),
        ("ar", False, {"0": "zero", "2": "two", "110": "few", "111": "many", "3.5": "other"}),
    ],
)
def test_categories_are_those_of_the_language(locale, ordinal, categories):
    assert {n: plurals.category(Decimal(n), locale, ordinal=ordinal) for n in categories} == categories
