"""ftllexengine's format cache, against an uncached bundle and a model of its entries and statistics."""

from collections.abc import Callable
from functools import partial
from typing import Any

from fuzz_common import Case, Fuzzer, instrument, raises

with instrument(
    "ftllexengine.runtime", "ftllexengine.core", "ftllexengine.diagnostics", "ftllexengine.integrity"
):
    import ftllexengine.runtime.bundle  # noqa: F401
    from ftllexengine import CacheConfig
    from ftllexengine.integrity import CacheCorruptionError, ResourceConflictIntegrityError
    from ftllexengine.runtime.cache import IntegrityCache
    from ftllexengine.runtime.cache_events import CacheIntegrityCorrelationScope

from fuzz_atheris.support.fluent.cache import damage, sessions
from fuzz_atheris.support.fluent.cache.model import DEFAULTS, key_of, payload_bytes, text_bytes
from fuzz_atheris.support.fluent.cache.sessions import BareCache, Slot, Twins, cache_options
from fuzz_atheris.support.fluent.runtime import arguments, errors, probes, written
from fuzz_atheris.support.fluent.runtime.bundles import LexBundle, Outcome, empty_bundle, outcome_of
from fuzz_atheris.support.fluent.runtime.programs import CYCLIC, Author, Request, call, pattern, program_of
from fuzz_atheris.support.fluent.runtime.shapes import PRINTS_X, X
from fuzz_atheris.support.fluent.syntax.tree import Attribute, Message, MessageReference, VariableReference
from fuzzloom.oracles.threads import run_together
from fuzzloom.values import text

# After each call, `Twins` and `BareCache` compare the answer and the statistics with the model.
fuzzer = Fuzzer("cache", suffix=".ftl")


@fuzzer.pattern(weight=10)
def variable_messages(case: Case) -> None:
    """Arguments that only look alike, such as 1, True and Decimal("1.0"), each get their own answer."""
    options, strict = cache_options(case), case.boolean()
    value = arguments.hostile_value(case) if case.one_in(8) else arguments.value(case)
    shown = call("SHOW", X) if case.boolean() else ""
    program = program_of(Message("m", pattern(X, shown)), isolating=case.boolean())
    Twins(case, program, options, strict).play([Request("m", {"x": value})])


@fuzzer.pattern(weight=8)
def attribute_messages(case: Case) -> None:
    """The attribute is part of the key, apart from the message's name."""
    options, author = cache_options(case), Author(case, ("variable", "message", "string"))
    attributes = [Attribute(author.name(index), pattern(f"{index}", *author.pattern())) for index in range(2)]
    program = author.program(Message("owner", ("value",), tuple(attributes)))
    names = [author.name(0), author.name(1), None, "", "absent"]
    requests = [Request("owner", author.args, name) for name in names]
    Twins(case, program, options).play([*requests, Request(f"owner.{names[0]}", author.args)])


@fuzzer.pattern(weight=8)
def select_expressions(case: Case) -> None:
    """Selectors that are equal as numbers can still choose different variants."""
    options, author = cache_options(case), Author(case, ("variable", "select", "builtin", "function"))
    program = author.program(Message("chooser", pattern(author.select())))
    Twins(case, program, options, case.boolean()).play(program.requests(author.args))


@fuzzer.pattern(weight=6)
def message_references(case: Case) -> None:
    """A result does not outlive a change to a message or function that it was made from."""
    options, author = (
        cache_options(case),
        Author(case, ("message", "variable", "message", "function", "dangling")),
    )
    program = author.program(Message("caller", pattern(*author.pattern(), MessageReference("absent"))))
    Twins(case, program, options, case.boolean()).play(program.requests(author.args))


@fuzzer.pattern(weight=6)
def term_references(case: Case) -> None:
    """A term and a message of one name stay apart, and a change to the term shows at once."""
    options, author = (
        cache_options(case),
        Author(case, ("term", "variable", "term attribute", "select", "message")),
    )
    program = author.whole_program()
    requests = [*program.requests(author.args), Request("-" + author.name(0), author.args)]
    Twins(case, program, options, case.boolean()).play(requests)


@fuzzer.pattern(weight=6)
def many_variables(case: Case) -> None:
    """Every name and value is in the key, and their order is not."""
    options, names = cache_options(case), [f"v{index}" for index in case.times(5, 10)]
    program = program_of(
        Message("m", pattern(*[part for name in names for part in (VariableReference(name), ",")]))
    )
    Twins(case, program, options).play([Request("m", {name: arguments.simple_value(case) for name in names})])


@fuzzer.pattern(weight=8)
def deep_args(case: Case) -> None:
    """Nested containers are keyed by what they hold at the time of the call."""
    options, held = cache_options(case), [arguments.value(case)]
    program = program_of(Message("m", pattern(X, call("SHOW", X, VariableReference("y")))))
    twins = Twins(case, program, options)
    request = Request("m", {"x": arguments.container(case, 2), "y": held})
    twins.format(request)
    style = case.integer(0, 7)
    held.append(arguments.hostile_value(case) if style == 7 else bytearray() if style == 6 else None)
    twins.play([request])


@fuzzer.pattern(weight=5)
def long_values(case: Case) -> None:
    """A result is kept if its UTF-8 bytes, with those of its errors, are within the limit."""
    options, unit = (cache_options(case), text.text(case, 3, min_length=1) + "\ud800" * (case.one_in(8)))
    failure: Any = case.choice(("", "", VariableReference("absent"), call("DATETIME", X), call("FAIL")))
    program = program_of(Message("m", pattern(X, failure)))
    request = Request("m", {"x": unit * case.integer(1, 40)})
    if case.one_in(4):
        options.pop("max_entry_payload_bytes", None)
        padding = DEFAULTS["max_entry_payload_bytes"] - text_bytes(unit) + case.integer(-1, 1)
        request = Request("m", {"x": unit + "." * padding})
    else:
        bundle = empty_bundle(program)
        bundle.add_resource(program.source)
        outcome = outcome_of(bundle, request)
        edge = case.choice((payload_bytes(outcome), text_bytes(outcome.text), len(outcome.text)))
        options["max_entry_payload_bytes"] = max(1, edge + case.integer(-1, 1))
    Twins(case, program, options).play([request])


@fuzzer.pattern(weight=5)
def circular_refs(case: Case) -> None:
    """Errors are cached with the text, up to the limit on their number, and a strict hit still raises."""
    options, strict, cycles = cache_options(case), case.boolean(), case.integer(1, 4)
    options["max_errors_per_entry"] = max(1, cycles + case.integer(-1, 1))
    author = Author(case, CYCLIC)
    author.define(Message)
    program = author.program(Message("circle", pattern(*[MessageReference("circle")] * cycles)))
    Twins(case, program, options, strict).play(program.requests(author.args))


@fuzzer.pattern(weight=4)
def minimal_resource(case: Case) -> None:
    """An empty bundle caches nothing, an empty result is cached, and only valid options make a cache."""
    program = case.choice((program_of(), program_of(Message("m", pattern(""))), PRINTS_X))
    name = case.choice((*DEFAULTS, "integrity_event_sink", "debug_fingerprint_key"))
    given: Any = case.choice((1, 0, -1, True, 1.0, "1", None, bytes(16), bytes(15), "k" * 16))
    if name in DEFAULTS:
        valid = type(given) is type(DEFAULTS[name]) and given > 0
    else:
        valid = given is None or (name == "debug_fingerprint_key" and given == bytes(16))
    for make, keyword in (CacheConfig, name), (IntegrityCache, "maxsize" if name == "size" else name):
        refused = raises(partial(make, **{keyword: given}), TypeError, ValueError)
        case.check(valid != refused, "exactly the valid options are accepted", cause=name, given=given)
    twins = Twins(case, program, cache_options(case), case.boolean())
    twins.play([Request("m"), Request("m", {"x": ""}), Request("absent")])
    reports = [
        (
            bundle.cache_enabled,
            bundle.cache_usage,
            bundle.cache_config is None,
            bundle.get_cache_stats() is None,
            bundle.get_cache_debug_log() is None,
        )
        for bundle in (twins.cached, twins.uncached)
    ]
    expected = [(True, len(twins.model.entries), False, False, False), (False, 0, True, True, True)]
    case.equal(reports, expected, "a bundle reports whether it has a cache")


@fuzzer.pattern(weight=8)
def hotspot(case: Case) -> None:
    """A repeated request is resolved once, or each time if a function in it is not cacheable."""
    cacheable, repeats, value = not case.boolean(), case.integer(2, 12), arguments.simple_value(case)
    calls: list[object] = []
    program = program_of(Message("m", pattern(call("SPY", X))))
    bundle = empty_bundle(program, cache=CacheConfig(size=case.integer(1, 2)))
    bundle.add_function("SPY", lambda item: calls.append(item), cacheable=cacheable)
    bundle.add_resource(program.source)
    for _ in range(repeats):
        bundle.format_pattern("m", {"x": value})
    case.check(len(calls) == (1 if cacheable else repeats), "a hit does not resolve again", calls=calls)

    author = Author(case, ("message", "variable", "function", "select"))
    program = author.program(
        Message("clock", pattern(call("NOW"))),
        Message("outer", pattern(MessageReference("clock"), *author.pattern())),
    )
    Twins(case, program, cache_options(case)).play(program.requests(author.args))


@fuzzer.pattern(weight=10)
def capacity_stress(case: Case) -> None:
    """A full cache drops the entry that was used longest ago, and threads lose no count."""
    size, threads = case.integer(1, 6), case.choice((0, 0, 0, 0, 2, 0, 0, 0, 3, 0, 0, 8))
    twins = Twins(case, PRINTS_X, cache_options(case) | {"size": size})
    numbers = [*range(size), *[byte % (size + 2) for byte in case.take(2 * sessions.MAX_STEPS)], 0]
    requests = [Request("m", {"x": number}) for number in numbers]
    for request in requests:
        twins.format(request)
    twins.finish()
    if threads:
        texts = run_together(
            [lambda: [outcome_of(twins.cached, request).text for request in requests]] * threads
        )
        stats: Any = twins.cached.get_cache_stats()
        case.check(
            texts == [list(map(str, numbers))] * threads
            and stats.size <= size
            and stats.hits + stats.misses == len(requests) * (threads + 1),
            "threads get their own results, and each lookup is counted",
            texts=texts,
            stats=stats,
        )


@fuzzer.pattern(weight=8)
def concurrent_modify(case: Case) -> None:
    """A write waits for threads that are formatting, so none sees half of it or caches what it replaced."""
    readers, streamed, write_once = case.integer(1, 7), case.boolean(), case.boolean()
    number, bundle = case.integer(0, 255), empty_bundle(PRINTS_X, cache=CacheConfig(write_once=write_once))
    bundle.add_resource("m = { part }{ $x }{ part }\npart = old")

    def read(paused: int) -> str:
        return bundle.format_pattern("m", {"x": paused})[0]

    def replace_part(resume: Callable[[], None]) -> str:
        # The readers wake only once this thread gives up the GIL, which is when it has to wait for them.
        resume()
        if streamed:
            bundle.add_resource_stream(["part = new"], allow_overwrite=True)
        else:
            bundle.add_resource("part = new", allow_overwrite=True)
        return read(number)

    got = [*probes.while_paused(number, [read] * readers, replace_part), read(number)]
    expected = [f"old{number}old"] * readers + [f"new{number}new"] * 2
    case.equal(got, expected, "a reader sees a resource wholly before or wholly after a write")
    stats: Any = bundle.get_cache_stats()
    case.check(
        (stats.misses, stats.hits, stats.idempotent_writes) == (readers + 1, 1, (readers - 1) * write_once),
        "threads that miss together store one result without a conflict",
        readers=readers,
        stats=stats,
    )


@fuzzer.pattern(weight=8)
def frozen_cache(case: Case) -> None:
    """With write-once, an entry can be stored again only as it is; without, the last write counts."""
    cache = BareCache(case, cache_options(case) | {"write_once": not case.boolean()})
    slots = [Slot(Request("m", {"x": arguments.value(case)}))]
    fields = errors.error_fields(case)
    one, other = errors.error_of(fields), errors.error_of(errors.changed(case, fields))
    outcomes = [Outcome("a"), Outcome("b"), Outcome(""), Outcome("a", (one,)), Outcome("a", (other,))]
    outcomes += Outcome("a", (one, other)), Outcome("a", (other, one))
    cache.put(slots[0], case.choice(outcomes))
    for _ in range(min(sessions.MAX_STEPS, 1 + case.remaining // 2)):
        step, slot = case.integer(0, 15), case.choice(slots)
        if step % 4 == 3:
            slots.append(slot := sessions.neighbour(case, slot))
        if step < 9:
            cache.put(slot, case.choice(outcomes))
        elif step == 14:
            cache.clear()
        else:
            cache.get(slot)
    for slot in slots:
        cache.get(slot)
    cache.finish()


@fuzzer.pattern(weight=4)
def damaged_entries(case: Case) -> None:
    """Each lookup verifies the entry, so a change to any field is refused once, and the entry is dropped."""
    name = case.choice(damage.PLACES)
    cache = BareCache(case, {"enable_debug_log": case.boolean() and name != "sequence"})
    request = Request("m", {"x": arguments.value(case)}, case.choice((None, "a")))
    slot, error = Slot(request, isolating=case.boolean()), errors.error_of(errors.error_fields(case))
    cache.put(slot, Outcome(text.text(case, 4), (error,)))
    if (entry := cache.get(slot)) is None:
        return
    damage.inflict(entry, name)
    with CacheIntegrityCorrelationScope("job"):
        refused = raises(lambda: cache.lookup(slot), CacheCorruptionError)
    if cache.check(refused, "a damaged entry is refused", name):
        cache.model.discard_damaged(key_of(*slot), misplaced=name == "slot")
        cache.get(slot)
        cache.finish()
        expected = [("m", request.attribute, slot.locale, slot.isolating, "job")]
        got = [
            (event.message_id, event.attribute, event.locale_code, event.use_isolating, event.correlation_id)
            for event in cache.sink.snapshot()
        ]
        case.equal(got, expected, "an event names the request that met the damage")


@fuzzer.pattern(weight=2, raw=True)
def written_resource(case: Case) -> None:
    """Whatever a resource holds, caching it changes no answer."""
    program, args = written.read(case, LexBundle)
    if asked := program.requests(args):
        with case.allow(ResourceConflictIntegrityError):
            twins = Twins(case, program, {"size": 2, "enable_debug_log": True})
        twins.play(asked)


if __name__ == "__main__":
    fuzzer.main()
