import shutil
import subprocess
from collections import Counter
from dataclasses import replace
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fuzz_atheris.support.netpbm import build, reference
from fuzz_atheris.support.netpbm.reference import Flaw, Image, Invalid, Unspecified, Valid
from fuzz_common import Draws, Grammar
from tests.suite.planting import ROOT

needs_netpbm = pytest.mark.skipif(not shutil.which("pamtopnm"), reason="Netpbm is not installed")


def drawn(count):
    rng = Random(0)
    return [Draws(rng.randbytes(200)) for _ in range(count)]


def netpbm_reads(data):
    """The first image as plain text, or None if Netpbm refuses it."""
    done = subprocess.run(["pamtopnm", "-plain"], input=data, capture_output=True)
    return done.stdout.split() if done.returncode == 0 else None


def assert_same(words, image):
    if image.magic in {b"P2", b"P5"} and image.maxval == 1:  # Netpbm writes this as a bitmap
        image = replace(image, magic=b"P1", samples=tuple(1 - sample for sample in image.samples))
    header = [
        b"P%d" % ((int(image.magic[1:]) - 1) % 3 + 1),
        *(b"%d" % n for n in reference.header_fields(image)),
    ]
    assert words[: len(header)] == header
    samples = words[len(header) :]
    assert tuple(map(int, b"".join(samples).decode() if len(header) == 3 else samples)) == image.samples


@given(st.binary(max_size=200))
def test_every_spelling_of_an_image_decodes_to_it(data):
    draws = Draws(data)
    image = build.image(draws)
    assert reference.decode(reference.encode(image)) == Valid((image,))
    assert reference.decode(build.valid_file(draws, image)) == Valid((image,))


def test_the_boundary_grammar_makes_valid_files_of_each_kind():
    grammar = Grammar.load(ROOT / "seeds/ppm/boundary.fan")
    readings = {reference.decode(grammar.generate(draws)) for draws in drawn(300)}
    images = [reading.images[0] for reading in readings - {Unspecified("VT or FF as whitespace")}]
    assert {image.magic for image in images} == {*reference.PLAIN, *reference.RAW}
    assert {image.maxval for image in images} == {1, 255, 256, 65535}


def test_a_raw_file_may_hold_several_images():
    images = Image(b"P5", 1, 1, 256, (256,)), Image(b"P5", 2, 1, 9, (0, 9))
    assert reference.decode(b"P5 1 1 256\n\1\0P5 2 1 9\n\0\t") == Valid(images)


@pytest.mark.parametrize(
    ("data", "flaw"),
    [
        (b"", Flaw.TRUNCATED),
        (b"P9 1 1\n", Flaw.MAGIC),
        (b"P51 1 1\n\0", Flaw.NO_GAP),
        (b"P6 1 1 255\nAB", Flaw.TRUNCATED),
        (b"P5 1 x 255\nA", Flaw.FIELD),
        (b"P5 1 1 0\n\0", Flaw.MAXVAL),
        (b"P5 1 1 64\nA", Flaw.RAW_ABOVE_MAXVAL),
        (b"P5 1 1 255\nAB", Flaw.TRAILING),
        (b"P2 1 1 9\n1.0\n", Flaw.SAMPLE),
        (b"P2 1 1 9\n-1\n", Flaw.NEGATIVE),
        (b"P1 1 1\n2\n", Flaw.BIT),
    ],
)
def test_an_invalid_file_has_its_reason(data, flaw):
    assert reference.decode(data).flaws == (flaw,)


@pytest.mark.parametrize(
    "data", [b"P5\v1 1 255\nA", b"P5 1 1 255#\nA", b"P5 1 1 2#\n55\nA", b"P5 0 1 255\n", b"P7\n"]
)
def test_what_the_manual_leaves_open_is_unspecified(data):
    assert isinstance(reference.decode(data), Unspecified)


@needs_netpbm
def test_netpbm_reads_valid_files_as_the_reference_does():
    for draws in drawn(150):
        image = build.image(draws)
        data = b"".join(build.tokens(draws, image))
        assert reference.decode(data) == Valid((image,))
        assert_same(netpbm_reads(data), image)


@needs_netpbm
def test_netpbm_agrees_about_damaged_files():
    # Netpbm ends a number at any character that is no digit, so it cannot confirm the other flaws.
    refused = {Flaw.MAGIC, Flaw.TRUNCATED, Flaw.MAXVAL, Flaw.NEGATIVE, Flaw.BIT, Flaw.PLAIN_ABOVE_MAXVAL}
    compared = Counter()
    for data in map(build.damaged_file, drawn(700)):
        reading = reference.decode(data)
        if isinstance(reading, Valid) and data[:2] != b"P1":
            assert_same(netpbm_reads(data), reading.images[0])
        elif isinstance(reading, Invalid) and reading.flaws[0] in refused | {Flaw.RAW_ABOVE_MAXVAL}:
            assert netpbm_reads(data) is None, data
        else:
            continue
        compared[type(reading)] += 1
    assert min(compared[Valid], compared[Invalid]) >= 20
