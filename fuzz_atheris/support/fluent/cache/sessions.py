"""Sequences of calls on a real cache, each followed in the model and compared with it."""

import re
from collections.abc import Hashable, Mapping, Sequence
from decimal import Decimal
from functools import cache
from types import SimpleNamespace
from typing import Any, NamedTuple

from ftllexengine import CacheConfig, integrity
from ftllexengine.runtime import cache as library

from fuzz_atheris.support.fluent.cache.model import CacheModel, key_of, text_bytes
from fuzz_atheris.support.fluent.runtime.arguments import look_alike
from fuzz_atheris.support.fluent.runtime.bundles import Outcome, empty_bundle, outcome_of
from fuzz_atheris.support.fluent.runtime.programs import Program, Request
from fuzz_atheris.support.fluent.syntax.tree import Attribute, Message
from fuzz_atheris.support.fluent.syntax.writer import write
from fuzz_common import Case, Draws, attempt, raises

MAX_STEPS = 16

_DIGEST = re.compile(r", blake2b=[0-9a-f]{16}\]\Z")
_REPORTED = (
    "hits",
    "misses",
    "oversize_skips",
    "error_bloat_skips",
    "write_once_conflicts",
    "corruption_detected",
)


def cache_options(draws: Draws) -> dict[str, Any]:
    """Arguments for CacheConfig. Those left out have their defaults."""
    chosen = draws.integer(0, 255)
    options: dict[str, Any] = {"write_once": True} if chosen & 1 else {}
    if chosen & 2:
        options["size"] = draws.integer(1, 4)
    if chosen & 4:
        options["enable_debug_log"] = True
    if chosen & 12 == 12:
        options["max_debug_entries"] = draws.integer(1, 8)
    if chosen & 48 == 48:
        options["max_errors_per_entry"] = draws.integer(1, 3)
    if chosen & 192 == 192:
        options["max_entry_payload_bytes"] = draws.integer_near(1, 600, 8)
    return options


def variation(draws: Draws, request: Request) -> Request:
    """The request with one argument changed to a look-alike, or with its arguments rearranged."""
    args = dict(request.args or {})
    names = list(args)
    if not names:
        return request._replace(args={} if request.args is None else None)
    name = draws.choice(names)
    match draws.integer(0, 7):
        case 5:
            args = dict(reversed(args.items()))
        case 6:
            args = dict(zip(names, draws.shuffled(list(args.values())), strict=True))
        case 7:
            del args[name]
        case _:
            args[name] = look_alike(draws, args[name])
    return request._replace(args=args)


class _Followed:
    def __init__(self, case: Case, options: Mapping[str, Any]) -> None:
        self.case = case
        self.model = CacheModel(options)
        self.sink = library.MemoryIntegrityEventSink()
        self.history: list[object] = [dict(options)]

    def check(self, ok: object, invariant: str, cause: object = None, **evidence: object) -> bool:
        return self.case.check(ok, invariant, cause, history=self.history, **evidence)

    def _check_stats(self, stats: Any) -> None:
        expected, got = self.model.stats(), stats.as_dict()
        same = expected == got
        cause = None if same else next((name for name in expected if expected[name] != got.get(name)), None)
        self.check(same, "the statistics are those of the model", cause, expected=expected, got=got)

    def _check_records(self, log: Sequence[Any]) -> None:
        case, expected = self.case, self.model.visible_log()
        first = len(self.model.log) - len(expected) + 1
        got = [
            (line.debug_sequence, line.operation, line.cache_sequence, line.cache_generation) for line in log
        ]
        if self.check(
            got == [(number, *line[:3]) for number, line in enumerate(expected, first)],
            "the debug log lists the latest operations",
            got=got,
        ):
            keys, prints = [line.key for line in expected], [line.key_fingerprint for line in log]
            self.check(
                len(set(keys)) == len(set(prints)) == len(set(zip(keys, prints, strict=True))),
                "each key has a fingerprint of its own",
                fingerprints=prints,
            )
        events = [(event.event_sequence, event.kind) for event in self.sink.snapshot()]
        self.check(
            events == list(enumerate(self.model.events, 1)),
            "the sink gets each integrity event",
            events=events,
        )
        for name in _REPORTED:
            case.count(name, self.model.counts[name])


class Twins(_Followed):
    """A cached and an uncached bundle that get the same calls. Their `NOW()` is never the same twice."""

    def __init__(
        self, case: Case, program: Program, options: Mapping[str, Any], strict: bool = False
    ) -> None:
        super().__init__(case, options)
        self.program = program
        self.uncached = empty_bundle(program, strict=strict)
        config = CacheConfig(**options, integrity_event_sink=self.sink)
        self.cached = empty_bundle(program, strict=strict, cache=config)
        # Other fuzzers see to the parser, and its trees are frozen, so the twins share them.
        parser = self.cached._parser
        shared: Any = SimpleNamespace(parse=cache(parser.parse), parse_stream=parser.parse_stream)
        self.cached._parser = self.uncached._parser = shared
        self._registrations = 0
        self._impure_call = False
        if "NOW" in program.source:
            self.add_function("NOW", cacheable=False)
        self.add_resource(program.source)

    def add_resource(self, source: str, streamed: bool = False) -> None:
        self.history.append(source)
        for bundle in self.cached, self.uncached:
            if streamed:
                bundle.add_resource_stream(source.split("\n"), allow_overwrite=True)
            else:
                bundle.add_resource(source, allow_overwrite=True)
        self.model.clear()

    def add_function(self, name: str, cacheable: bool, through_registry: bool = False) -> None:
        """The registry does not know the cache, so there the key has to keep old results apart."""
        self.history.append(f"{name} registered, {cacheable=}, {through_registry=}")
        self._registrations += 1
        version = self._registrations

        def function(*positional: object, **named: object) -> str:
            self._impure_call |= not cacheable
            return f"{name}{version if cacheable else len(self.history)}"

        through_registry &= not self.cached.function_registry.frozen
        for bundle in self.cached, self.uncached:
            if through_registry:
                bundle.function_registry.register(function, ftl_name=name, cacheable=cacheable)
            elif cacheable:
                bundle.add_function(name, function, cacheable=True)
            else:
                bundle.add_function(name, function)
        if not through_registry:
            self.model.clear()

    def format(self, request: Request) -> None:
        self.history.append(request)
        self._impure_call = False
        expected = outcome_of(self.uncached, request)
        key = key_of(request, self._registrations)
        if key is None:
            refused = raises(lambda: outcome_of(self.cached, request), integrity.CacheKeySerializationError)
            self.check(refused, "arguments that have no key are refused")
            self.model.refuse()
        else:
            self._format_keyed(request, key, expected)
        self._check_stats(self.cached.get_cache_stats())

    def _format_keyed(self, request: Request, key: Hashable, expected: Outcome) -> None:
        case, impure = self.case, self._impure_call or "FUNCTION_NOT_FOUND" in expected.kinds
        got, hit = outcome_of(self.cached, request), self.model.get(key)
        if not hit and self.uncached.has_message(request.message):
            if impure:
                self.model.bypass(key)
            else:
                self.model.put(key, request, expected)
        case.share("hit", hit)
        same, cause = _essence(got) == _essence(expected), None
        if hit and not same and _essence(got) == _essence(hit.outcome):
            cause = _shared_key(hit.request.args or {}, request.args or {})
        self.check(
            same or cause == _EQUAL_MAPPINGS,
            "a cached bundle answers as an uncached one",
            cause,
            expected=expected,
            got=got,
        )
        kept = [error.fallback_value for error in got.errors if hit and error.fallback_value]
        raw = [error.fallback_value for error in hit.outcome.errors if error.fallback_value] if hit else []
        self.check(
            [_DIGEST.sub("", text) for text in kept]
            == [f"fallback[bytes={text_bytes(text)}" for text in raw],
            "a cached error keeps only a fingerprint of its fallback",
            kept=kept,
        )

    def play(self, requests: Sequence[Request]) -> None:
        """Ask for the first twice, go on as the input says, and ask for it again."""
        case, asked = self.case, list(requests)
        self.format(asked[0])
        self.format(asked[0])
        for _ in range(min(MAX_STEPS, case.remaining // 2)):
            step = case.integer(0, 15)
            if step < 7:
                asked.append(variation(case, case.choice(asked)))
                self.format(asked[-1])
            elif step < 13:
                self.format(case.choice(asked))
            else:
                self._change(step)
        self.format(asked[0])
        self.finish()

    def _change(self, step: int) -> None:
        case = self.case
        if step == 13 and self.program.entries:
            old, text = case.choice(self.program.entries), (f"edition {len(self.history)}",)
            attributes = tuple([Attribute(attribute.id, text) for attribute in old.attributes])
            new = Message("absent", text) if case.one_in(4) else type(old)(old.id, text, attributes)
            self.add_resource(write((new,)), streamed=case.boolean())
        elif step == 14:
            self.add_function(case.choice(("SHOW", "ECHO", "ABSENT", "NOW")), case.boolean(), case.boolean())
        else:
            self.history.append("clear_cache")
            self.cached.clear_cache()
            self.model.clear()

    def finish(self) -> None:
        self._check_records(self.cached.get_cache_debug_log() or ())


def _essence(outcome: Outcome) -> object:
    errors = [
        (error.message, error.category, error.diagnostic, error.input_value) for error in outcome.errors
    ]
    return outcome.text, outcome.raised, errors


# They may share an entry, though a fallback shows their order.
_EQUAL_MAPPINGS = "mappings in another order"


def _shared_key(stored: Any, asked: Any) -> str | None:
    """How two values differ that the cache takes for one."""
    if type(stored) is not type(asked):
        return "the key leaves out the type"
    if isinstance(stored, Decimal) and str(stored) != str(asked):
        return "every NaN has one key"
    if isinstance(stored, Mapping):
        causes = [_shared_key(stored[name], asked[name]) for name in stored]
        causes.append(_EQUAL_MAPPINGS if list(stored) != list(asked) else None)
    elif isinstance(stored, Sequence) and not isinstance(stored, str):
        causes = list(map(_shared_key, stored, asked))
    else:
        return None
    return max(causes, key=lambda cause: (cause is not None, cause != _EQUAL_MAPPINGS), default=None)


class Slot(NamedTuple):
    """All that goes into a key."""

    request: Request
    locale: str = "en"
    isolating: bool = False
    generation: int = 0


class BareCache(_Followed):
    """An IntegrityCache with no bundle in front, so that writes can conflict."""

    def __init__(self, case: Case, options: Mapping[str, Any]) -> None:
        super().__init__(case, options)
        named = {"maxsize" if name == "size" else name: value for name, value in options.items()}
        self.cache = library.IntegrityCache(**named, integrity_event_sink=self.sink)

    def lookup(self, slot: Slot) -> Any:
        return self._call(self.cache.get, slot)

    def get(self, slot: Slot) -> Any:
        self.history.append(("get", slot))
        if (key := key_of(*slot)) is None:
            return self._refuse(raises(lambda: self.lookup(slot), integrity.CacheKeySerializationError))
        entry, expected = self.lookup(slot), self.model.get(key)
        self.check(
            (entry and entry.as_result()) == (expected and _retained(expected.outcome)),
            "a lookup gives what was stored under that key",
            got=entry,
        )
        return entry

    def put(self, slot: Slot, outcome: Outcome) -> None:
        self.history.append(("put", slot, outcome))
        kinds = integrity.WriteConflictError, integrity.CacheKeySerializationError
        error: Any = attempt(
            lambda: self._call(self.cache.put, slot, formatted=outcome.text, errors=outcome.errors), *kinds
        )
        key = key_of(*slot)
        if key is None and not self.model.reason_to_skip(outcome):
            self._refuse(error)
            return
        conflict = self.model.put(key, slot.request, outcome)
        numbers = (self.model.entries[key].sequence, self.model.counts["sequence"] + 1) if conflict else None
        self.check(
            (error and (error.existing_seq, error.new_seq)) == numbers,
            "write-once refuses exactly the writes that would change an entry",
            error=error,
        )

    def clear(self) -> None:
        self.history.append("clear")
        self.cache.clear()
        self.model.clear()

    def finish(self) -> None:
        stats = self.cache.get_stats()
        self._check_stats(stats)
        self._check_records(self.cache.get_debug_log())
        differing = [name for name in stats if getattr(self.cache, name, stats[name]) != stats[name]]
        self.check(
            not differing and len(self.cache) == stats.size,
            "the cache's properties agree with its statistics",
            next(iter(differing), None),
        )

    def _refuse(self, error: object) -> None:
        self.check(error, "arguments that have no key are refused")
        self.model.refuse()

    @staticmethod
    def _call(method: Any, slot: Slot, **more: Any) -> Any:
        return method(
            *slot.request,
            slot.locale,
            use_isolating=slot.isolating,
            function_generation=slot.generation,
            **more,
        )


def _retained(outcome: Outcome) -> object:
    return outcome.text, tuple([error.sanitized_for_cache() for error in outcome.errors])


def neighbour(draws: Draws, slot: Slot) -> Slot:
    """A slot that differs in one part."""
    message, args, attribute = slot.request
    match draws.integer(0, 7):
        case 0:
            return slot._replace(isolating=not slot.isolating)
        case 1:
            return slot._replace(locale=draws.choice(("en", "en_us", "de", "")))
        case 2:
            return slot._replace(generation=draws.integer(-2, 2))
        case 3:
            return slot._replace(request=Request(message, args, draws.choice((None, "", "a", message))))
        case 4:
            return slot._replace(
                request=Request(draws.choice((message + ".a", message.swapcase())), args, attribute)
            )
    return slot._replace(request=variation(draws, slot.request))
