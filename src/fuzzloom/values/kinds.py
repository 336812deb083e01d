"""The builder of each type: compiled once, or registered by the harness."""

from typing import Any

from fuzzloom.values.reader import Builder

# A pattern may make a new type or strategy in every run.
_MOST_COMPILED = 2048

_compiled: dict[object, Builder[Any]] = {}
_registered: dict[object, object] = {}


def builder_for(kind: object) -> Builder[Any]:
    """Raises FuzzloomError, which says what to write instead, if no value of `kind` can be built."""
    try:
        return _compiled[kind]
    except KeyError:
        if len(_compiled) >= _MOST_COMPILED:
            _compiled.clear()
        builder = _compiled[kind] = _compile(kind)
        return builder
    except TypeError:  # its metadata cannot be hashed
        return _compile(kind)


def _compile(kind: object) -> Builder[Any]:
    from fuzzloom.values.typed.compiler import compile_kind

    return compile_kind(kind, _registered)


def register_builder(kind: object, source: object) -> None:
    """Build each `kind`, however deep it lies, from `source`: a function, another type or a strategy.

    The function's parameters are drawn from their annotations. A first one that has none is given the draws.
    """
    _registered[kind] = source
    _compiled.clear()
