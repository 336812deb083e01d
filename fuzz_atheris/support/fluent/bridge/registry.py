"""A model of FunctionRegistry that goes through each step beside the real one."""

from dataclasses import dataclass, field
from typing import Any

from ftllexengine import FluentBundle
from ftllexengine.diagnostics import FrozenFluentError
from ftllexengine.runtime.function_bridge import FunctionRegistry

from fuzz_atheris.support.fluent.bridge import functions
from fuzz_atheris.support.fluent.bridge.functions import Function
from fuzz_atheris.support.fluent.bridge.values import exactly, value
from fuzz_atheris.support.fluent.syntax.builders import function_name
from fuzz_common import Case, Draws, attempt
from fuzzloom.values.text import text

BUILTINS = {"NUMBER": "number_format", "DATETIME": "datetime_format", "CURRENCY": "currency_format"}
_ABSENT = {"python name": None, "callable": None, "cacheable": False, "locale": False, "info": None}


@dataclass(frozen=True, slots=True)
class Entry:
    function: Function
    mapping: dict[str, str]
    cacheable: bool


@dataclass(slots=True)
class Modelled:
    real: FunctionRegistry = field(default_factory=FunctionRegistry)
    entries: dict[str, Entry] = field(default_factory=dict)
    frozen: bool = False
    generation: int = 0

    def register(self, case: Case, function: Function, **options: Any) -> str | None:
        """The name that the function got, or None if it was refused."""
        name = options.get("ftl_name")
        name = function.python_name.upper() if name is None else name
        refusal = self._refusal(function)
        result = attempt(lambda: self.real.register(function.callable, **options), TypeError, ValueError)
        case.count("refused registrations" if refusal else "registrations")
        if refusal:
            refused = type(result) is refusal[1]
            case.check(refused, "a bad registration is refused", refusal[0], function=function, got=result)
            return None
        if isinstance(result, Exception):
            raise result
        mapping = function.mapping | (options.get("param_map") or {})
        self.entries[name] = Entry(function, mapping, options.get("cacheable", False))
        self.generation += 1
        return name

    def _refusal(self, function: Function) -> tuple[str, type[Exception]] | None:
        if self.frozen:
            return "frozen", TypeError
        if function.takes_locale and not function.has_room_for_locale():
            return "no room for the locale", TypeError
        if len(function.mapping) < len(function.signature.parameters.keys() - {"self"}):
            return "names collide", ValueError
        return None

    def register_any(self, case: Case, max_parameters: int = 2) -> str | None:
        style = case.integer(0, 31)
        options: dict[str, object] = {"ftl_name": self.some_name(case)} if style & 3 else {}
        if style & 4:
            options["cacheable"] = bool(style & 8)
        function = functions.function(case, max_parameters)
        if style & 16 and function.python_name != "unknown":
            function.mark_for_locale()
        return self.register(case, function, **options)

    def some_name(self, draws: Draws) -> str:
        """One that is taken, a look-alike of one, or a new one."""
        style = draws.integer(0, 7)
        if style in (4, 5, 6) and self.entries:
            taken = draws.choice(list(self.entries))
            return taken.swapcase() if style == 6 else taken
        return text(draws, 4) if style == 7 else function_name(draws)

    def freeze(self) -> None:
        self.real.freeze()
        self.frozen = True

    def copy(self) -> "Modelled":
        return Modelled(self.real.copy(), dict(self.entries), generation=self.generation)

    def check(self, case: Case, *probes: str) -> None:
        """Compare all that the registry tells about itself, about its functions, and about these names."""
        real, names = self.real, list(self.entries)
        views: list[tuple[str, object, object]] = [
            ("len", len(real), len(names)),
            ("iter", list(real), names),
            ("list_functions", real.list_functions(), names),
            ("repr", repr(real), f"FunctionRegistry(functions={len(names)})"),
            ("frozen", real.frozen, self.frozen),
            ("cache_generation", real.cache_generation, self.generation),
        ]
        for name in (*names, *probes):
            told, expected = _told(real, name), self._expected(name)
            views += [(view, (name, told[view]), (name, expected[view])) for view in told]
        view, got, want = next((each for each in views if each[1] != each[2]), ("", None, None))
        case.check(not view, "the registry agrees with its model", view, expected=want, actual=got)

    def _expected(self, name: str) -> dict[str, object]:
        entry = self.entries.get(name)
        if entry is None:
            return {"in": False, "has_function": False, **_ABSENT}
        function, pairs = entry.function, tuple(sorted(entry.mapping.items()))
        return {
            "in": True,
            "has_function": True,
            "python name": function.python_name,
            "callable": function.callable,
            "cacheable": entry.cacheable,
            "locale": function.takes_locale,
            "info": (name, function.python_name, function.callable, entry.cacheable, pairs, entry.mapping),
        }

    def check_call(self, case: Case, name: str) -> None:
        """Call `name` with drawn arguments, which may not fit it."""
        entry = self.entries.get(name)
        positional = [value(case) for _ in range(case.choice((1, 2, 0, 3)))]
        named = functions.named_arguments(case, entry.mapping if entry else {}, value)
        given = exactly((positional, named))
        result = attempt(lambda: self.real.call(name, positional, named), FrozenFluentError)
        case.count("calls")
        case.check(exactly((positional, named)) == given, "a call leaves its arguments alone", given=given)
        if entry is None:
            if case.check(
                code_of(result) == "FUNCTION_NOT_FOUND", "an unknown function is an error", got=result
            ):
                category = getattr(result, "category", None)
                case.check(
                    category == "reference", "an unknown function is a reference error", category, got=result
                )
            return
        function, call = entry.function, (tuple(positional), functions.translated(entry.mapping, named))
        made, function.calls = function.calls, []
        same = exactly(made) == exactly([call])
        case.check(same, "a function gets its arguments under Python's names", expected=[call], actual=made)
        fits = function.fits(call)
        case.share("arguments fit", fits)
        if fits:
            case.check(result is function.result, "a call returns the function's result", got=result)
        else:
            case.check(
                code_of(result) == "FUNCTION_FAILED", "arguments that do not fit are an error", got=result
            )


def _told(registry: FunctionRegistry, name: str) -> dict[str, object]:
    info = registry.get_function_info(name)
    fields = ("ftl_name", "python_name", "callable", "cacheable", "param_mapping", "param_dict")
    return {
        "in": name in registry,
        "has_function": registry.has_function(name),
        "python name": registry.get_python_name(name),
        "callable": registry.get_callable(name),
        "cacheable": registry.is_cacheable(name),
        "locale": registry.should_inject_locale(name),
        "info": info and tuple(getattr(info, each) for each in fields),
    }


def code_of(result: object) -> str | None:
    """The diagnostic code, if the result is a Fluent error."""
    return (
        result.diagnostic.code.name if isinstance(result, FrozenFluentError) and result.diagnostic else None
    )


def bundle_with(
    draws: Draws, name: str, function: Function, locale: str = "en", **options: Any
) -> FluentBundle:
    """A lenient bundle that got the function by `add_function`, or from a registry."""
    cacheable = {"cacheable": True} if options.pop("cacheable", False) else {}
    if draws.boolean():
        options["functions"] = FunctionRegistry()
        options["functions"].register(function.callable, ftl_name=name, **cacheable)
    bundle = FluentBundle(locale, use_isolating=False, strict=False, **options)
    if "functions" not in options:
        bundle.add_function(name, function.callable, **cacheable)
    return bundle
