"""Templates for `Catalog.update`, and what a catalogue should hold after it."""

from dataclasses import replace
from difflib import SequenceMatcher
from typing import Any

from fuzz_atheris.support.catalogs.entries import Entry, Key, of_catalog, phrase
from fuzz_common import Draws

_TWO_FORMS = "a new plural has two forms"


def revised(draws: Draws, old: list[Entry]) -> list[Entry]:
    """A template in which each entry is kept, reworded, given or robbed of its plural, or gone."""
    template = []
    for each in old:
        ids = draws.choice(
            (each.ids, (each.ids[0] + "!", *each.ids[1:]), (each.ids[0], "many"), each.ids[:1], ())
        )
        if ids:
            place = frozenset({("new.py", draws.integer(1, 9))})
            template.append(Entry(ids, ("",) * len(ids), each.context, locations=place))
    template.append(Entry((phrase(draws, min_length=1),), ("",)))
    return list({each.key: each for each in template}.values())


def fault(old: dict[Key, Entry], template: list[Entry], catalog: Any, may_guess: bool) -> str | None:
    """What is wrong with a catalogue after `Catalog.update`, or None."""
    merged = [each for each in of_catalog(catalog) if not each.obsolete]
    if [each.key for each in merged] != [each.key for each in template]:
        return "not the template's"
    kept = {each.key for each in of_catalog(catalog)}
    reused = {message.previous_id[0] for message in catalog._messages.values() if message.previous_id}
    if any(key not in kept and key[1] not in reused for key in old):
        return "an entry is lost"
    faults = (
        _merge_fault(old.get(new.key), new, result, catalog.num_plurals)
        or (None if new.key in old else _guess_fault(old if may_guess else {}, result, catalog))
        for new, result in zip(template, merged, strict=True)
    )
    # The known fault comes last, so that it hides no other.
    return min(filter(None, faults), key=lambda fault: fault == _TWO_FORMS, default=None)


def _guess_fault(old: dict[Key, Entry], merged: Entry, catalog: Any) -> str | None:
    """A guess is the translation of the most similar msgid, if one reaches difflib's usual 0.6."""

    def likeness(each: Entry) -> float:
        known, new = (entry.ids[0].lower().strip() for entry in (each, merged))
        return SequenceMatcher(None, known, new, autojunk=False).ratio()

    best = max((likeness(each) for each in old.values() if any(each.strings)), default=0)
    if not (previous := tuple(catalog.get(merged.ids[0], merged.context).previous_id)):
        return "an unmarked guess" if any(merged.strings) else "no guess" if best >= 0.6 else None
    close = [each for each in old.values() if each.ids == previous and likeness(each) >= max(best, 0.6)]
    right = "fuzzy" in merged.flags and any(each.strings[0] == merged.strings[0] for each in close)
    return None if right else "a wrong guess"


def _merge_fault(old: Entry | None, new: Entry, merged: Entry, forms: int) -> str | None:
    if (merged.ids, merged.locations) != (new.ids, new.locations):
        return "not the template's"
    if old is None:
        return None
    if merged.user_comments != list(dict.fromkeys(old.user_comments)):
        return "comments lost"
    if len(old.ids) == len(new.ids):
        kept = merged.strings == old.strings and merged.flags == old.flags
        return None if kept else "translation changed"
    if merged.strings[0] != old.strings[0] or "fuzzy" not in merged.flags:
        return "changed plural"
    if len(merged.strings) != (forms if len(new.ids) > 1 else 1):
        known = len(new.ids) == 2 and (merged.strings[1:], merged.flags) == (("",), old.flags | {"fuzzy"})
        return _TWO_FORMS if known else "number of forms"
    return None


def repeated(first: Entry, second: Entry) -> Entry:
    """What is left when a key is added twice: the first translation or the only plural, and all the notes."""
    kept = second if len(second.ids) > len(first.ids) else first
    return replace(
        kept,
        flags=first.flags | second.flags,
        locations=first.locations | second.locations,
        user_comments=list(dict.fromkeys(first.user_comments + second.user_comments)),
        auto_comments=list(dict.fromkeys(first.auto_comments + second.auto_comments)),
    )
