"""What a closely watched run showed of one payload."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from fuzzloom.engine.mutation.operands.formats import ENCODINGS
from fuzzloom.tracing.records import Record, Test
from fuzzloom.tracing.sites import Site
from fuzzloom.tracing.snapshots import snapshot
from fuzzloom.values.spans import Role, Span

_MOST_VALUES = 512
_REPEATS = re.compile(r"\)[*+{]|[*+][^*+]*[*+$]")


@dataclass
class Observation:
    payload: bytes
    spans: list[Span] = field(default_factory=list)
    records: dict[Site, list[Record]] | None = None  # None if the run had no probes

    @cached_property
    def sites(self) -> list[Site]:
        return list(self.records or ())

    @cached_property
    def values(self) -> list[tuple[Any, Span]]:
        """Snapshots of what was drawn."""
        spans = [span for span in self.spans[:_MOST_VALUES] if span.role in (Role.VALUE, Role.REST)]
        return [(snapshot(span.value), span) for span in spans]

    @cached_property
    def has_draws(self) -> bool:
        return any(span.role is not Role.REST for span in self.spans)

    @cached_property
    def texts(self) -> list[Span]:
        return [span for _, span in self.values if type(span.value) in (str, bytes)]

    @cached_property
    def encoded(self) -> list[tuple[Any, str]]:
        """The texts that the target decoded, each with its encoding."""
        return [(text, name) for text, name in self._operands_of(Test.FORMAT) if name in ENCODINGS]

    @cached_property
    def regexes(self) -> list[tuple[Any, Any]]:
        """Those with more than one repetition or with a repeated group, each after the text that it read."""
        found = self._operands_of(Test.REGEX)
        return [(text, each) for text, each in found if _REPEATS.search(str(getattr(each, "pattern", each)))]

    def _operands_of(self, wanted: Test) -> list[tuple[Any, Any]]:
        records = (record for each in (self.records or {}).values() for record in each)
        return [(first, second) for test, first, second in records if test is wanted]

    @cached_property
    def size(self) -> int:
        return 8 + len(self.spans) + sum(map(len, (self.records or {}).values())) + len(self.payload) // 128
