"""Corrupting an entry of ftllexengine's format cache, as a stray write would."""

from typing import Any

from ftllexengine import FluentBundle

PLACES = (
    "formatted",
    "errors",
    "checksum",
    "created_at",
    "sequence",
    "key_hash",
    "content_hash",
    "error",
    "slot",
)


def entry_in(bundle: FluentBundle, message: str) -> Any:
    cache: Any = bundle._cache  # No public call gives a bundle's entries.
    generation = bundle.function_registry.cache_generation
    return cache.get(
        message, None, None, bundle.locale, use_isolating=bundle.use_isolating, function_generation=generation
    )


def inflict(entry: Any, place: str) -> None:
    if place == "error":
        object.__setattr__(entry.errors[0], "_message", entry.errors[0].message + "!")
    elif place == "slot":  # An entry that is sound in itself, but was made for another key.
        misplaced = entry.create(entry.formatted, entry.errors, entry.sequence, bytes(16))
        for field in "checksum", "created_at", "key_hash":
            object.__setattr__(entry, field, getattr(misplaced, field))
    else:
        old = getattr(entry, place)
        object.__setattr__(
            entry, place, old + 1 if isinstance(old, int | float) else old[:-1] if old else "!"
        )
