import sys

import atheris

with atheris.instrument_imports():
    import planted


def test_one_input(data):
    number = atheris.FuzzedDataProvider(data).ConsumeIntInRange(0, 2**32 - 1)
    assert planted.double(number) == number + number


atheris.Setup(sys.argv, test_one_input)
atheris.Fuzz()
