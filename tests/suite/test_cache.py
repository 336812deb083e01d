import pytest

from tests.suite.planting import Fault

lex = pytest.importorskip("ftllexengine")
keys = pytest.importorskip("ftllexengine.runtime.cache_keys")
codec = pytest.importorskip("ftllexengine.runtime.cache_key_codec")
Cache = pytest.importorskip("ftllexengine.runtime.cache").IntegrityCache
Bundle = lex.FluentBundle

SAME = "a cached bundle answers as an uncached one"
MISPLACED = "CacheCorruptionError"  # The cache itself notices that two requests share a slot.
STATISTICS = "the statistics are those of the model"

FAULTS = [
    Fault(keys._hashable_scalar_value, "__bool__", "__int__", MISPLACED, "variable_messages"),
    Fault(keys._hashable_decimal, "str(value)", "value", MISPLACED, "variable_messages"),
    Fault(keys.make_key, "args_tuple, attribute,", "args_tuple, None,", SAME, "attribute_messages"),
    Fault(Bundle._register_pending_entries, "self._cache.clear()", "pass", SAME, "message_references"),
    Fault(Bundle._format_pattern_impl, "if context.cacheable_output", "if True", SAME, "hotspot"),
    Fault(Bundle._lookup_cached_pattern, "and self._strict", "and False", SAME, "circular_refs"),
    Fault(keys._validated_mapping_items, "pair[0]", "0", STATISTICS, "many_variables"),
    Fault(Cache.get, "self._cache.move_to_end(key)", "pass", STATISTICS, "capacity_stress"),
    Fault(Cache.put, ">= self._maxsize", "> self._maxsize", STATISTICS, "capacity_stress"),
    Fault(Cache.put, "formatted_payload_bytes >", "formatted_payload_bytes >=", STATISTICS, "long_values"),
    Fault(Cache.put, "total_payload_bytes >", "total_payload_bytes >=", STATISTICS, "long_values"),
    Fault(Cache.put, "len(retained_errors) >", "len(retained_errors) >=", STATISTICS, "circular_refs"),
    Fault(
        Cache.put,
        ".sanitized_for_cache()",
        "",
        "a cached error keeps only a fingerprint of its fallback",
        "long_values",
    ),
    Fault(
        keys.make_key,
        "locale_code, use_isolating, f",
        "locale_code, True, f",
        "a lookup gives what was stored under that key",
        "frozen_cache",
    ),
    Fault(
        keys.make_key,
        "        return None",
        "        args_tuple = ()",
        "arguments that have no key are refused",
        "deep_args",
    ),
    Fault(
        codec.encode_cache_key,
        "bytes(encoded_args)",
        "b''",
        "each key has a fingerprint of its own",
        "frozen_cache",
    ),
    Fault(
        Cache.hits.fget,
        "._hits",
        "._misses",
        "the cache's properties agree with its statistics",
        "frozen_cache",
    ),
    Fault(Cache.put, '"EVICT"', '"PUT"', "the debug log lists the latest operations", "capacity_stress"),
    Fault(
        Cache.put,
        "Kind.WRITE_CONFLICT",
        "Kind.KEY_CONFUSION",
        "the sink gets each integrity event",
        "frozen_cache",
    ),
    Fault(
        Cache.put,
        "existing.content_hash",
        "new_content_hash",
        "write-once refuses exactly the writes that would change an entry",
        "frozen_cache",
    ),
    Fault(
        Bundle.cache_usage.fget,
        ".size",
        ".maxsize",
        "a bundle reports whether it has a cache",
        "minimal_resource",
    ),
    Fault(
        Cache.__init__,
        "require_bool(write_once,",
        "(write_once,",
        "exactly the valid options are accepted",
        "minimal_resource",
    ),
    Fault(
        Bundle._format_pattern_impl,
        "cached_result is not None",
        "False",
        "a hit does not resolve again",
        "hotspot",
    ),
    Fault(
        Cache.get, "expected_key_hash):", "entry.key_hash):", "a damaged entry is refused", "damaged_entries"
    ),
    Fault(
        Cache._build_integrity_event,
        "attribute=attribute",
        "attribute=None",
        "an event names the request that met the damage",
        "damaged_entries",
    ),
    Fault(
        Bundle.add_resource,
        "_rwlock.write()",
        "_rwlock.read()",
        "a reader sees a resource wholly before or wholly after a write",
        "concurrent_modify",
    ),
    Fault(
        Cache.put,
        "_idempotent_writes += 1",
        "_idempotent_writes = 1",
        "threads that miss together store one result without a conflict",
        "concurrent_modify",
    ),
    Fault(
        Cache.get,
        "self._hits += 1",
        "self._hits += 0",
        "threads get their own results, and each lookup is counted",
        "capacity_stress",
    ),
    Fault(
        lex.FrozenFluentError.sanitized_for_cache,
        'label="fallback")',
        'label="fallback") + self._context.fallback_value',
        "a cached error keeps only a fingerprint of its fallback",
        "long_values",
    ),
]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "cache")
