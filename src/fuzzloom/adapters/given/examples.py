"""A test's `@example`s, as inputs that run first."""

import hashlib
import inspect
from collections.abc import Iterator
from typing import NamedTuple

from fuzzloom.adapters.given.properties import CannotRun, Property
from fuzzloom.harness.evidence.literals import Writer
from fuzzloom.values.typed.strategies.strategy import Strategy


class Example(NamedTuple):
    arguments: dict[str, object]
    raises: type[BaseException] | tuple[type[BaseException], ...] | None  # if it is marked `xfail`


def examples_of(test: Property) -> dict[bytes, Example]:
    """By the payload that stands for each. That names its values, so it outlasts a change of their order."""
    parameters = inspect.signature(test.inner).parameters.values()
    positional = [each.name for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
    examples = {}
    for each in reversed(getattr(test.test, "hypothesis_explicit_examples", ())):
        arguments = dict(zip(positional[-len(each.args) :], each.args, strict=False)) | each.kwargs
        if arguments.keys() != test.strategies.keys() or len(each.args) > len(positional):
            raise CannotRun("has an @example whose arguments are not those of @given")
        text = Writer().write(sorted(arguments.items())).text.encode(errors="backslashreplace")
        payload = b"@example " + hashlib.sha256(text).hexdigest()[:12].encode()
        while payload in examples:
            payload += b"+"
        examples[payload] = Example(arguments, each.raises)
    return examples


def as_drawn(test: Property, examples: dict[bytes, Example]) -> Iterator[bytes]:
    """Payloads from which the strategies draw the examples, where they can. The mutator starts from these."""
    builders = {name: Strategy(strategy) for name, strategy in test.strategies.items()} if examples else {}
    for arguments, raises in examples.values():
        written = [builder.encode(arguments[name]) for name, builder in builders.items()]
        if raises is None and None not in written:
            yield b"".join(filter(None, written))
