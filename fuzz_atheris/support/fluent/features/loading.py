"""Ways to load a resource into ftllexengine's bundle, and what the bundle must then refuse or hold."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any
from unittest import mock

import ftllexengine
from ftllexengine import CacheConfig, FluentBundle, integrity
from ftllexengine.runtime import create_default_registry

from fuzz_atheris.support.fluent.runtime.bundles import lex_options
from fuzz_atheris.support.fluent.runtime.programs import Program
from fuzz_atheris.support.fluent.syntax.writer import write
from fuzz_common import Draws, raises


def system_bundle(locale: str, **options: Any) -> FluentBundle:
    with mock.patch("locale.getlocale", lambda: (locale, "UTF-8")):
        return FluentBundle.for_system_locale(**options)


def loaded_another_way(draws: Draws, program: Program) -> FluentBundle:
    """A bundle whose options, and the way it gets the program, must make no difference to a result."""
    chosen, options = draws.integer(0, 255), lex_options(program)
    if chosen & 1:
        options["cache"] = CacheConfig(size=draws.integer(1, 3))
    if chosen & 2:
        options |= dict.fromkeys(("max_source_size", "max_expansion_size"), ftllexengine.UNLIMITED)
    if chosen & 4:
        options["functions"] = options["functions"] or create_default_registry()
    if chosen & 24 == 24:
        bundle = system_bundle(program.locale, **options)
    else:
        bundle = FluentBundle(program.locale.replace("_", "-") if chosen & 8 else program.locale, **options)
    pieces = (
        [write((entry,)) for entry in draws.shuffled(program.entries)] if chosen & 32 else [program.source]
    )
    for piece in pieces:
        if chosen & 64:
            bundle.add_resource_stream([line + "\r\n" for line in piece.split("\n")])
        else:
            bundle.add_resource(piece, source_path="main.ftl" if chosen & 128 else None)
    return bundle


@dataclass(frozen=True)
class Upload:
    """A resource of one-line entries. A name of None stands for a line of junk."""

    names: tuple[str | None, ...]
    edition: int
    streamed: bool
    allow_overwrite: bool

    def lines(self) -> list[str]:
        return [f"{name} = {name}{self.edition}" if name else "junk" for name in self.names]

    def expected(self, loaded: Mapping[str, str], strict: bool) -> tuple[str, object]:
        """What the bundle objects to first, and the entries that it must name."""
        names = [name for name in self.names if name]
        if strict and None in self.names:
            return "junk", self.names.count(None)
        if repeated := {name for name in names if names.count(name) > 1}:
            return "duplicates", sorted(repeated)
        if not self.allow_overwrite and (shadowed := loaded.keys() & names):
            return "shadows", sorted(shadowed)
        return "loaded", self.names.count(None)

    def send(self, bundle: FluentBundle) -> tuple[str, object]:
        options: dict[str, Any] = {"allow_overwrite": True} if self.allow_overwrite else {}
        try:
            if self.streamed:
                return "loaded", len(bundle.add_resource_stream(iter(self.lines()), **options))
            return "loaded", len(bundle.add_resource("\n".join(["# Comment", "", *self.lines()]), **options))
        except integrity.SyntaxIntegrityError as error:
            return "junk", len(error.junk_entries)
        except integrity.ResourceConflictIntegrityError as error:
            return "duplicates" if error.duplicate_ids else "shadows", sorted(
                error.duplicate_ids + error.shadowed_ids
            )


UPLOAD_NAMES = ("a", "-a", "b", "A", "-b", "c", "d", "e")


def upload(draws: Draws, edition: int) -> Upload:
    style, count = draws.integer(0, 15), draws.integer(1, 8)
    if style < 12:
        names: list[str | None] = [*draws.shuffled(UPLOAD_NAMES)[:count]]
    else:
        names = [draws.choice((*UPLOAD_NAMES, None, None, None, None)) for _ in range(count)]
    return Upload(tuple(names), edition, bool(style & 1), bool(style & 2))


def contents(bundle: FluentBundle) -> dict[str, str]:
    """The text of each entry that an Upload can have put there."""
    found = {name: bundle.format_pattern(name)[0] for name in bundle.get_message_ids()}
    for name in UPLOAD_NAMES:
        term: Any = bundle.get_term(name.removeprefix("-"))
        if term and name.startswith("-"):
            found[name] = term.value.elements[0].value
    return found


def is_refused(bundle: FluentBundle, lines: list[str], streamed: bool) -> bool:
    if streamed:
        return raises(lambda: bundle.add_resource_stream(lines), ValueError)
    return raises(lambda: bundle.add_resource("".join(lines)), ValueError)
