"""What ftllexengine's format cache is documented to hold, count and log."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from datetime import date, datetime
from decimal import Decimal
from itertools import count
from typing import Any, NamedTuple

from ftllexengine import FluentNumber, FrozenFluentError

from fuzz_atheris.support.fluent.runtime.bundles import Outcome
from fuzz_atheris.support.fluent.runtime.programs import Request

MAX_KEY_DEPTH = 100
MAX_KEY_NODES = 10_000
DEFAULTS: dict[str, Any] = {
    "size": 1000,
    "write_once": False,
    "enable_debug_log": False,
    "max_debug_entries": 10_000,
    "max_entry_payload_bytes": 10_000,
    "max_errors_per_entry": 50,
}
_COUNTERS = (
    *("hits", "misses", "unhashable_skips", "oversize_skips", "error_bloat_skips", "combined_payload_skips"),
    *("corruption_detected", "idempotent_writes", "write_once_conflicts", "uncacheable_function_skips"),
    *("sequence", "cache_generation"),
)


class _NoKey(Exception):
    pass


def key_of(request: Request, *context: Hashable) -> Hashable | None:
    """Equal for requests that share an entry; None if the cache has to refuse the arguments."""
    try:
        args = {name: _value_key(value, 1, count(1)) for name, value in (request.args or {}).items()}
    except _NoKey:
        return None
    return request.message, request.attribute, frozenset(args.items()), context


def _value_key(value: Any, depth: int, nodes: Iterator[int]) -> Hashable:
    if depth > MAX_KEY_DEPTH or next(nodes) > MAX_KEY_NODES:
        raise _NoKey
    match value:
        case None | str():
            return value
        case int():
            return isinstance(value, bool), int(value)
        case Decimal():
            return Decimal, "NaN" if value.is_nan() else value.as_tuple()
        case date():
            return date, value.isoformat(), str(value.tzinfo) if isinstance(value, datetime) else None
        case FluentNumber(number, shown, precision):
            return FluentNumber, _value_key(number, depth + 1, nodes), shown, precision
        case Mapping():
            pairs = [(name, _value_key(item, depth + 1, nodes)) for name, item in value.items()]
            return Mapping, isinstance(value, dict), frozenset(pairs)
        case set() | frozenset():
            return type(value), frozenset([_value_key(item, depth + 1, nodes) for item in value])
        case Sequence() if not isinstance(value, bytes | bytearray):
            items = tuple([_value_key(item, depth + 1, nodes) for item in value])
            return Sequence, isinstance(value, list), isinstance(value, tuple), items
    raise _NoKey


def text_bytes(*texts: object) -> int:
    return sum([len(text.encode("utf-8", "surrogatepass")) for text in texts if isinstance(text, str)])


def payload_bytes(outcome: Outcome) -> int:
    return text_bytes(outcome.text) + sum(
        [_error_bytes(error.sanitized_for_cache()) for error in outcome.errors]
    )


def _error_bytes(error: FrozenFluentError) -> int:
    size = 8 + text_bytes(error.message)
    if diagnostic := error.diagnostic:
        texts = [getattr(diagnostic, field.name) for field in fields(diagnostic) if field.name != "severity"]
        size += text_bytes(diagnostic.code.name, *texts, *diagnostic.resolution_path or ())
        size += 16 * (diagnostic.span is not None)
    return size + text_bytes(error.input_value, error.locale_code, error.parse_type, error.fallback_value)


@dataclass(frozen=True, slots=True)
class Entry:
    request: Request
    outcome: Outcome
    sequence: int


class Logged(NamedTuple):
    operation: str
    cache_sequence: int
    cache_generation: int
    key: Hashable


class CacheModel:
    def __init__(self, options: Mapping[str, Any]) -> None:
        self.options = DEFAULTS | dict(options)
        self.entries: dict[Hashable, Entry] = {}  # the least recently used first
        self.counts = Counter(dict.fromkeys(_COUNTERS, 0))
        self.log: list[Logged] = []
        self.events: list[str] = []

    def get(self, key: Hashable) -> Entry | None:
        if entry := self.entries.pop(key, None):
            self.entries[key] = entry
        self._note("HIT" if entry else "MISS", key, entry, "hits" if entry else "misses")
        return entry

    def put(self, key: Hashable, request: Request, outcome: Outcome) -> bool:
        """Returns whether it is a conflict."""
        if skip := self.reason_to_skip(outcome):
            self.counts[skip] += 1
            return False
        if self.options["write_once"] and (old := self.entries.get(key)):
            if old.outcome == outcome:
                self._note("WRITE_ONCE_IDEMPOTENT", key, old, "idempotent_writes")
                return False
            self._note("WRITE_ONCE_CONFLICT", key, old, "write_once_conflicts")
            self.events.append("write_conflict")
            return True
        self.counts["sequence"] += 1
        self.entries.pop(key, None)
        if len(self.entries) == self.options["size"]:
            oldest = next(iter(self.entries))
            self._note("EVICT", oldest, self.entries.pop(oldest))
        self.entries[key] = Entry(request, outcome, self.counts["sequence"])
        self._note("PUT", key, self.entries[key])
        return False

    def reason_to_skip(self, outcome: Outcome) -> str | None:
        limit = self.options["max_entry_payload_bytes"]
        if text_bytes(outcome.text) > limit:
            return "oversize_skips"
        if len(outcome.errors) > self.options["max_errors_per_entry"]:
            return "error_bloat_skips"
        return "combined_payload_skips" if payload_bytes(outcome) > limit else None

    def bypass(self, key: Hashable) -> None:
        self._note("BYPASS_NONCACHEABLE_FUNCTION", key, None, "uncacheable_function_skips")

    def refuse(self) -> None:
        self.counts["unhashable_skips"] += 1
        self.events.append("key_serialization_failed")

    def discard_damaged(self, key: Hashable, misplaced: bool) -> None:
        operation = "KEY_CONFUSION" if misplaced else "CORRUPTION"
        self._note(operation, key, self.entries.pop(key), "corruption_detected")
        self.events.append("key_confusion" if misplaced else "entry_corruption")

    def clear(self) -> None:
        self.entries.clear()
        self.counts["cache_generation"] += 1

    def visible_log(self) -> list[Logged]:
        return self.log[-self.options["max_debug_entries"] :] if self.options["enable_debug_log"] else []

    def stats(self) -> dict[str, Any]:
        hits, misses = self.counts["hits"], self.counts["misses"]
        return {
            **self.counts,
            "size": len(self.entries),
            "hit_rate": round(hits / (hits + misses) * 100, 2) if hits else 0.0,
            "integrity_events_emitted": len(self.events),
            "debug_log_entries": len(self.visible_log()),
            "maxsize": self.options["size"],
            "debug_log_enabled": self.options["enable_debug_log"],
            "write_once": self.options["write_once"],
            "max_entry_payload_bytes": self.options["max_entry_payload_bytes"],
            "max_errors_per_entry": self.options["max_errors_per_entry"],
        }

    def _note(self, operation: str, key: Hashable, entry: Entry | None, counter: str | None = None) -> None:
        if counter:
            self.counts[counter] += 1
        sequence = entry.sequence if entry else self.counts["sequence"]
        self.log.append(Logged(operation, sequence, self.counts["cache_generation"], key))
