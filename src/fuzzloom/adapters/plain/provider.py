"""Recording what a FuzzedDataProvider returns, so that replay shows it and mutations can change it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from atheris import FuzzedDataProvider

from fuzzloom.adapters.plain.consumed import Consumed
from fuzzloom.values.reader import Reader
from fuzzloom.values.spans import Role, Span, add_span

_METHODS = {
    name: method for name, method in vars(FuzzedDataProvider).items() if name.startswith(("Consume", "Pick"))
}
_MOST_DRAWS = 1024  # that can be rewritten, of one provider


class _Recorder:
    def __init__(self, reader: Reader, payload: bytes) -> None:
        self._reader, self._payload = reader, payload
        # By id, and each is held so that no other takes it. One that reads other bytes has None.
        self._providers: dict[int, tuple[object, Consumed | None]] = {}

    def call(self, name: str, provider: Any, *arguments: Any, **named: Any) -> object:
        if id(provider) not in self._providers:
            reads_payload = FuzzedDataProvider.buffer(provider) == self._payload
            self._providers[id(provider)] = (
                provider,
                Consumed(self._payload, _appetite) if reads_payload else None,
            )
        consumed = self._providers[id(provider)][1]
        value = _METHODS[name].__get__(provider)(*arguments, **named)
        if consumed is None or len(consumed.draws) >= _MOST_DRAWS:
            span = Span(0, 0, name, 0, False, Role.VALUE, value, rewrite=lambda payload, new: payload)
        else:
            left = FuzzedDataProvider.remaining_bytes(provider)
            span = consumed.add(name, (*arguments, *named.values()), value, left)
        add_span(self._reader, span)
        return value


def _appetite(name: str, arguments: tuple[Any, ...], most: int) -> int:
    """How many bytes a draw takes when there are plenty."""
    provider = FuzzedDataProvider(bytes(most))
    _METHODS[name].__get__(provider)(*arguments)
    return most - int(provider.remaining_bytes())


def _recording(name: str) -> Callable[..., object]:
    return lambda provider, *arguments, **named: _recorders[-1].call(name, provider, *arguments, **named)


_RECORDING = {name: _recording(name) for name in _METHODS}
_recorders: list[_Recorder] = []


@contextmanager
def recording_providers(reader: Reader, payload: bytes) -> Iterator[None]:
    """The class itself is changed, so that subclasses record too, and ordinary runs pay nothing."""
    _recorders[:] = [_Recorder(reader, payload)]
    _install(_RECORDING)
    try:
        yield
    finally:
        _install(_METHODS)


def _install(methods: Mapping[str, object]) -> None:
    for name, method in methods.items():
        setattr(FuzzedDataProvider, name, method)
