import pytest

from tests.suite.planting import finds, plant

lex = pytest.importorskip("ftllexengine")
keys = pytest.importorskip("ftllexengine.runtime.cache_keys")
codec = pytest.importorskip("ftllexengine.runtime.cache_key_codec")
Cache = pytest.importorskip("ftllexengine.runtime.cache").IntegrityCache
Bundle = lex.FluentBundle

SAME = "a cached bundle answers as an uncached one"
MISPLACED = "CacheCorruptionError"  # The cache itself notices that two requests share a slot.
STATISTICS = "the statistics are those of the model"

FAULTS = [
    (MISPLACED, "variable_messages", keys._hashable_scalar_value, "__bool__", "__int__"),
    (MISPLACED, "variable_messages", keys._hashable_decimal, "str(value)", "value"),
    (SAME, "attribute_messages", keys.make_key, "args_tuple, attribute,", "args_tuple, None,"),
    (SAME, "message_references", Bundle._register_pending_entries, "self._cache.clear()", "pass"),
    (SAME, "hotspot", Bundle._format_pattern_impl, "if context.cacheable_output", "if True"),
    (SAME, "circular_refs", Bundle._lookup_cached_pattern, "and self._strict", "and False"),
    (STATISTICS, "many_variables", keys._validated_mapping_items, "pair[0]", "0"),
    (STATISTICS, "capacity_stress", Cache.get, "self._cache.move_to_end(key)", "pass"),
    (STATISTICS, "capacity_stress", Cache.put, ">= self._maxsize", "> self._maxsize"),
    (STATISTICS, "long_values", Cache.put, "formatted_payload_bytes >", "formatted_payload_bytes >="),
    (STATISTICS, "long_values", Cache.put, "total_payload_bytes >", "total_payload_bytes >="),
    (STATISTICS, "circular_refs", Cache.put, "len(retained_errors) >", "len(retained_errors) >="),
    (
        "a cached error keeps only a fingerprint of its fallback",
        "long_values",
        Cache.put,
        ".sanitized_for_cache()",
        "",
    ),
    (
        "a lookup gives what was stored under that key",
        "frozen_cache",
        keys.make_key,
        "locale_code, use_isolating, f",
        "locale_code, True, f",
    ),
    (
        "arguments that have no key are refused",
        "deep_args",
        keys.make_key,
        "        return None",
        "        args_tuple = ()",
    ),
    (
        "each key has a fingerprint of its own",
        "frozen_cache",
        codec.encode_cache_key,
        "bytes(encoded_args)",
        "b''",
    ),
    (
        "the cache's properties agree with its statistics",
        "frozen_cache",
        Cache.hits.fget,
        "._hits",
        "._misses",
    ),
    ("the debug log lists the latest operations", "capacity_stress", Cache.put, '"EVICT"', '"PUT"'),
    (
        "the sink gets each integrity event",
        "frozen_cache",
        Cache.put,
        "Kind.WRITE_CONFLICT",
        "Kind.KEY_CONFUSION",
    ),
    (
        "write-once refuses exactly the writes that would change an entry",
        "frozen_cache",
        Cache.put,
        "existing.content_hash",
        "new_content_hash",
    ),
    (
        "a bundle reports whether it has a cache",
        "minimal_resource",
        Bundle.cache_usage.fget,
        ".size",
        ".maxsize",
    ),
    (
        "exactly the valid options are accepted",
        "minimal_resource",
        Cache.__init__,
        "require_bool(write_once,",
        "(write_once,",
    ),
    (
        "a hit does not resolve again",
        "hotspot",
        Bundle._format_pattern_impl,
        "cached_result is not None",
        "False",
    ),
    ("a damaged entry is refused", "damaged_entries", Cache.get, "expected_key_hash):", "entry.key_hash):"),
    (
        "an event names the request that met the damage",
        "damaged_entries",
        Cache._build_integrity_event,
        "attribute=attribute",
        "attribute=None",
    ),
    (
        "a reader sees a resource wholly before or wholly after a write",
        "concurrent_modify",
        Bundle.add_resource,
        "_rwlock.write()",
        "_rwlock.read()",
    ),
    (
        "threads that miss together store one result without a conflict",
        "concurrent_modify",
        Cache.put,
        "_idempotent_writes += 1",
        "_idempotent_writes = 1",
    ),
    (
        "threads get their own results, and each lookup is counted",
        "capacity_stress",
        Cache.get,
        "self._hits += 1",
        "self._hits += 0",
    ),
]


@pytest.mark.parametrize(("invariant", "pattern", "function", "old", "new"), FAULTS)
def test_a_planted_fault_is_found(monkeypatch, invariant, pattern, function, old, new):
    plant(monkeypatch, function, old, new)
    assert finds("cache", invariant, pattern)
