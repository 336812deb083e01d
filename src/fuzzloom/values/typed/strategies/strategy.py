"""A strategy where a type may stand: in `case.draw`, or in an annotation."""

from random import Random
from typing import Any

from hypothesis import strategies
from hypothesis.errors import InvalidArgument, StopTest, UnsatisfiedAssumption

from fuzzloom.errors import FuzzloomError
from fuzzloom.values.reader import Builder, Reader, Refused
from fuzzloom.values.typed.bounds import UnbuildableError
from fuzzloom.values.typed.strategies.builders import compiled
from fuzzloom.values.typed.strategies.data import DataObject, data_for, is_faithful


class Strategy(Builder[Any]):
    def __init__(self, strategy: strategies.SearchStrategy[Any]) -> None:
        try:
            strategy.validate()
        except InvalidArgument as error:
            raise UnbuildableError(str(error)) from None
        if strategy.is_empty:
            raise UnbuildableError("it has no values: write a strategy that has some")
        self.kind, self._strategy = f"strategy {strategy.label}", strategy
        self._is_data = type(strategy) is type(strategies.data())
        self._compiled = compiled(strategy) if is_faithful() else None

    def read(self, reader: Reader) -> Any:
        if self._is_data:
            return DataObject(lambda strategy: reader.build(Strategy(strategy)))
        try:
            with data_for(reader) as data:
                return data.draw(self._strategy)
        except (StopTest, UnsatisfiedAssumption):
            raise Refused from None
        except InvalidArgument as error:
            raise FuzzloomError(f"cannot draw {self._strategy!r}: {error}") from None

    def write(self, value: Any) -> bytes:
        return self._compiled.write(value) if self._compiled else super().write(value)

    def sample(self, rng: Random, fuel: int) -> bytes:
        return self._compiled.sample(rng, fuel) if self._compiled else rng.randbytes(rng.randint(1, 32))
