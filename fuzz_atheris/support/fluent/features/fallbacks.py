"""A chain of locales in each library's FluentLocalization, and where each message must come from."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from functools import cache
from typing import Any

import fluent.runtime
import fluent.syntax
from ftllexengine import CacheConfig, FluentLocalization

from fuzz_atheris.support.cldr.locales import VARIED_LOCALES, load
from fuzz_atheris.support.fluent.runtime.bundles import FluentRuntimeBundle, LexBundle, outcome_of
from fuzz_atheris.support.fluent.runtime.programs import Request
from fuzz_atheris.support.fluent.runtime.reference import FSI, PDI
from fuzz_common import Draws

_NAMES = ("a", "b", "c")
_FUNCTIONS: dict[str, Any] = {"TAG": lambda: "!"}


@dataclass(frozen=True)
class Chain:
    messages: dict[str, tuple[str, ...]]  # for each locale, best first
    asked: tuple[str, ...]
    count: int
    isolating: bool
    strict: bool
    decoys: bool
    cached: bool

    def home(self, name: str) -> str | None:
        return next((locale for locale, names in self.messages.items() if name in names), None)

    def text(self, name: str, locale: str) -> str:
        category = "one" if load(locale).plural_form(self.count) == "one" else "other"
        start, end = (FSI, PDI) if self.isolating else ("", "")
        return f"{name} in {locale}: {start}{category}{end}{start}!{end}"


def chain(draws: Draws) -> Chain:
    messages = {
        draws.choice(VARIED_LOCALES): tuple([name for name in _NAMES if draws.boolean()])
        for _ in range(draws.choice((2, 3, 1)))
    }
    asked = tuple([draws.choice(_NAMES) for _ in range(3)])
    count = draws.choice((0, 1, 2, 21))
    return Chain(messages, asked, count, *[draws.boolean() for _ in range(4)])


def _source(name: str, locale: str) -> str:
    return f"{name} = {name} in {locale}: {{ $n ->\n [one] one\n *[other] other\n}}{{ TAG() }}\n .{name} = -"


def _expect_of_lex(chain: Chain) -> object:
    first, answers, notices = next(iter(chain.messages)), [], []
    for name in chain.asked:
        home = chain.home(name)
        result = (
            (chain.text(name, home), [], False)
            if home
            else (f"{{{name}}}", ["MESSAGE_NOT_FOUND"], chain.strict)
        )
        answers.append((*result, bool(home), bool(home)))
        if home and home != first:
            notices.append((first.lower(), home.lower(), name))
    return (
        answers,
        notices,
        list(dict.fromkeys([name for names in chain.messages.values() for name in names])),
    )


def _ask_lex(chain: Chain) -> object:
    answers, notices = [], []
    l10n = FluentLocalization(
        chain.messages,
        use_isolating=chain.isolating,
        strict=chain.strict,
        cache=CacheConfig() if chain.cached else None,
        on_fallback=lambda info: notices.append(
            (info.requested_locale, info.resolved_locale, info.message_id)
        ),
    )
    for index, (locale, names) in enumerate(chain.messages.items()):
        l10n.add_resource(locale, "\n".join([_source(name, locale) for name in names]))
        if index == 0:  # It has to reach the bundle that exists, and those still to come.
            l10n.add_function("TAG", _FUNCTIONS["TAG"])
    for name in chain.asked:
        got = outcome_of(l10n, Request(name, {"n": chain.count}))
        answers.append(
            (got.text, got.kinds, got.raised, l10n.has_message(name), l10n.has_attribute(name, name))
        )
    return answers, notices, l10n.get_message_ids()


@cache
def _parsed(source: str) -> Any:
    return fluent.syntax.parse(source, with_spans=False)


class _Loader(fluent.runtime.AbstractResourceLoader):
    """Around each message stand one with no value and a second definition, and neither may be used."""

    def __init__(self, chain: Chain) -> None:
        self._chain = chain

    def resources(self, locale: str, resource_ids: list[str]) -> Generator[list[Any], None, None]:
        names = self._chain.messages[locale]
        if self._chain.decoys:
            yield [_parsed(f"{name} =\n .only = attribute") for name in names]
        sources = [_source(name, locale) for name in names] + [f"{name} = second" for name in names]
        yield list(map(_parsed, sources))


def _expect_of_fluent(chain: Chain) -> object:
    return [chain.text(name, home) if (home := chain.home(name)) else name for name in chain.asked]


def _ask_fluent(chain: Chain) -> object:
    l10n = fluent.runtime.FluentLocalization(
        list(chain.messages), ["main.ftl"], _Loader(chain), chain.isolating, functions=_FUNCTIONS
    )
    return [l10n.format_value(name, {"n": chain.count}) for name in chain.asked]


LIBRARIES: dict[str, tuple[Callable[[Chain], object], Callable[[Chain], object]]] = {
    LexBundle.name: (_expect_of_lex, _ask_lex),
    FluentRuntimeBundle.name: (_expect_of_fluent, _ask_fluent),
}
