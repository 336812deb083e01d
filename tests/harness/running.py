"""Running one pattern in this process."""

from fuzzloom.harness.harness import Harness
from fuzzloom.values.kinds import builder_for


def harness_of(body):
    harness = Harness("test")
    (harness.machine if isinstance(body, type) else harness.pattern)(name="only")(body)
    return harness


def run(body, data=b""):
    return harness_of(body).run(data)


def claims(body, data=b""):
    return [(failure.headline, failure.cause) for failure in run(body, data).failures]


def encoded(kind, value):
    return builder_for(kind).write(value)


def step(index, *arguments):
    return bytes([1, index]) + b"".join(encoded(type(value), value) for value in arguments)
