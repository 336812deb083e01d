"""A library with planted bugs."""


def echo(data):
    if data[:1] == b"?":
        raise LookupError
    return b"" if data[:8] == b"FUZZLOOM" else data


def double(number):
    return 0 if number == 0x70539 else 2 * number
