"""ftllexengine's bridge from Fluent calls to Python functions, against a model of its registry."""

import logging
import re
from dataclasses import fields, replace
from decimal import Decimal
from operator import setitem
from typing import Any

from fuzz_common import Case, Fuzzer, attempt, instrument, raises

with instrument("ftllexengine.runtime", "ftllexengine.core.value_types"):
    from ftllexengine import CacheConfig, FluentBundle
    from ftllexengine.diagnostics import FrozenFluentError
    from ftllexengine.runtime import function_metadata
    from ftllexengine.runtime.function_bridge import FluentNumber, FunctionRegistry, fluent_function
    from ftllexengine.runtime.functions import create_default_registry, get_shared_registry
    from ftllexengine.runtime.value_types import make_fluent_number

from fuzz_atheris.support.cldr.locales import VARIED_LOCALES
from fuzz_atheris.support.cldr.numerals import places_of
from fuzz_atheris.support.fluent.bridge import functions, values
from fuzz_atheris.support.fluent.bridge.registry import BUILTINS, Modelled, bundle_with, code_of
from fuzz_atheris.support.fluent.bridge.values import exactly
from fuzz_atheris.support.fluent.localized.number_quirks import guessed_precision
from fuzz_atheris.support.fluent.syntax.builders import function_name
from fuzzloom.values import text

logging.getLogger("ftllexengine").addHandler(logging.NullHandler())
fuzzer = Fuzzer("bridge")


@fuzzer.pattern(weight=10)
def register_basic(case: Case) -> None:
    """The registry holds each name once, in order of first registration, with its latest function."""
    registry = Modelled()
    for _ in case.times(1, 6):
        registry.register_any(case, max_parameters=1)
        registry.check(case)


@fuzzer.pattern(weight=12)
def register_signatures(case: Case) -> None:
    """Any callable can be registered, over another too, and each parameter gets its FTL name."""
    registry, name = Modelled(), function_name(case)
    for _ in case.times(1, 2):
        registry.register(case, functions.function(case, case.choice((3, 6, 20))), ftl_name=name)
        registry.check(case)
        registry.check_call(case, name)


@fuzzer.pattern(weight=8)
def param_mapping_custom(case: Case) -> None:
    """A `param_map` adds to the derived names and wins over them, and the registry keeps its own copy."""
    registry, function = Modelled(), functions.open_function(case, keywords=3)
    param_map = functions.named_arguments(
        case, function.mapping, lambda draws: draws.choice([*function.mapping.values(), "other_name"])
    )
    given = dict(param_map)
    registry.register(case, function, ftl_name="F", param_map=param_map)
    case.check(param_map == given, "a call leaves its arguments alone", "param_map", given=given)
    param_map.clear()
    registry.check(case)
    registry.check_call(case, "F")


@fuzzer.pattern(weight=6)
def signature_validation(case: Case) -> None:
    """No room for the locale, names that collide in FTL and no signature are refused, and change nothing."""
    registry, defect = Modelled(), case.integer(0, 3)
    names = functions.names(case, case.integer(0, 4))
    if defect & 1 and names:
        names.insert(case.integer(0, len(names)), functions.twin(case, case.choice(names)))
    function = functions.function(case, given=names)
    if not defect & 1 and function.python_name != "unknown":
        function.mark_for_locale()
    registry.register(case, function)
    if defect == 3:
        opaque: Any = case.choice((int, str, dict, None, "F"))
        refused = raises(lambda: registry.real.register(opaque), TypeError)
        case.check(refused, "a bad registration is refused", "no signature", function=opaque)
    registry.check(case, function.python_name, function.python_name.upper())


@fuzzer.pattern(weight=12)
def fluent_number_contracts(case: Case) -> None:
    """A FluentNumber is a frozen record of an int or Decimal, its text, and a precision of None or more."""
    precision = case.integer_near(-3, 200, 0) if case.boolean() else None
    amount: Any = case.choice((True, False, 1.0, "1", None)) if case.one_in(4) else values.number(case)
    formatted, more = text.text(case, 6), [] if precision is None else [precision]
    number = attempt(lambda: FluentNumber(amount, formatted, *more), TypeError, ValueError)
    due: type = ValueError if (precision or 0) < 0 else FluentNumber
    if type(amount) not in (int, Decimal):
        due = TypeError
    case.check(type(number) is due, "only a sound FluentNumber can be made", due.__name__, got=number)
    if not isinstance(number, FluentNumber) or due is not FluentNumber:
        return
    case.count("numbers")
    views = {
        "fields": ((number.value, number.formatted, number.precision), (amount, formatted, precision)),
        "str": (str(number), formatted),
        "repr": (repr(number), f"FluentNumber(value={amount!r}, formatted={formatted!r}, {precision=})"),
        "decimal_value": (number.decimal_value, Decimal(amount)),
        "hash": (len({number, FluentNumber(amount, formatted, precision)}), 1),
        "==": (number in (replace(number, formatted=formatted + "0"), replace(number, precision=201)), False),
    }
    for view, (got, expected) in views.items():
        case.check(exactly(got) == exactly(expected), "a FluentNumber shows what it was given", view, got=got)
    field = case.choice(fields(number)).name
    case.check(
        raises(lambda: setattr(number, field, 1), AttributeError), "a record is frozen", "FluentNumber"
    )


@fuzzer.pattern(weight=6)
def visible_precision(case: Case) -> None:
    """`make_fluent_number` counts the fraction digits that the text shows, or else the value's own."""
    rendering, amount = values.rendering(case), values.number(case)
    plain, places = make_fluent_number(amount), places_of(Decimal(amount))
    # A small zero is written like 0E-8, which shows no fraction.
    expected = FluentNumber(amount, str(amount), 0 if "0E" in str(amount) and not amount else places)
    case.check(
        exactly(plain) == exactly(expected),
        "a number with no text stands for itself",
        expected=expected,
        actual=plain,
    )
    number = make_fluent_number(rendering.value, formatted=rendering.text)
    expected = FluentNumber(rendering.value, rendering.text, rendering.places)
    right, cause = exactly(number) == exactly(expected), None
    if not right:
        guess = guessed_precision(rendering.value, rendering.text)
        if exactly(number) == exactly(replace(expected, precision=guess)):
            ignored = guess == places_of(Decimal(rendering.value))
            cause = f"{rendering.style}: the text is {'ignored' if ignored else 'misread'}"
    case.check(
        right,
        "precision is the count of visible fraction digits",
        cause,
        expected=expected,
        actual=number,
    )


@fuzzer.pattern(weight=5)
def signature_immutability(case: Case) -> None:
    """Nothing that the registry hands out can be used to change it."""
    registry, name = Modelled(), function_name(case)
    registry.register(case, functions.function(case), ftl_name=name, cacheable=case.boolean())
    info: Any = registry.real.get_function_info(name)
    field, key = case.choice(fields(info)).name, case.choice(["new", *info.param_dict])
    frozen = raises(lambda: setattr(info, field, ()), AttributeError)
    case.check(frozen, "a record is frozen", "FunctionSignature", field=field)
    case.check(
        raises(lambda: setitem(info.param_dict, key, ""), TypeError), "a record is frozen", "param_dict"
    )
    registry.real.list_functions().clear()
    registry.check(case, registry.some_name(case))


@fuzzer.pattern(weight=10, raw=True)
def camel_case_conversion(case: Case) -> None:
    """Underscores go, the first word stays as it is, and each later word is capitalised."""
    convert, snake = FunctionRegistry._to_camel_case, case.text()[:64]
    name = functions.name(case, private=False)
    case.check(convert(name.python) == name.ftl, "snake_case becomes camelCase", "words", name=name)
    camel = convert(snake)
    case.observe(snake, camel)
    if snake.isascii():
        right = camel == re.sub(r"_+([^_]?)([^_]*)", lambda word: word[1].upper() + word[2].lower(), snake)
    else:
        right = "_" not in camel and camel.startswith(snake.partition("_")[0])
    case.check(right, "snake_case becomes camelCase", "any text", snake=snake, camel=camel)


@fuzzer.pattern(weight=12)
def call_dispatch(case: Case) -> None:
    """A call reaches the function of that name, once, with the same values under Python's names."""
    registry = Modelled()
    for _ in case.times(1, 3):
        function = functions.function(case) if case.boolean() else functions.open_function(case)
        function.result = values.value(case)
        registry.register(case, function, ftl_name=registry.some_name(case))
    registry.check_call(case, case.choice(list(registry.entries)))
    registry.check_call(case, registry.some_name(case))


@fuzzer.pattern(weight=10)
def locale_injection(case: Case) -> None:
    """A bundle puts its locale after the positional arguments of a marked function, and of no other."""
    marked, count, locale = case.boolean(), case.choice((1, 0, 2, 3)), case.choice(VARIED_LOCALES)
    name, function = function_name(case), functions.open_function(case)
    if marked:
        function.mark_for_locale()
    bundle = bundle_with(case, name, function, locale.replace("_", case.choice("_-")))
    variables = {f"v{n}": values.value(case) for n in range(count)}
    named = functions.named_arguments(case, function.mapping, lambda draws: draws.integer(0, 9))
    named = {key: value for key, value in named.items() if key[0] != "_"}
    arguments = [*(f"${key}" for key in variables), *(f"{key}: {value}" for key, value in named.items())]
    bundle.add_resource(source := f"m = {{ {name}({', '.join(arguments)}) }}")
    result, errors = bundle.format_pattern("m", variables)
    got = function.calls, result, [code_of(error) for error in errors]
    case.count("calls through a bundle")
    if marked and name in BUILTINS and count != 1:
        refused = got == ([], f"{{!{name}}}", ["FUNCTION_ARITY_MISMATCH"])
        case.check(refused, "a built-in's name takes one value", source=source, got=got)
        return
    call = (*variables.values(), *[locale.lower()] * marked), functions.translated(function.mapping, named)
    right = exactly(got) == exactly(([call], "result", []))
    case.check(right, "only a marked function gets the locale", f"{marked=}", source=source, got=got)


@fuzzer.pattern(weight=7)
def error_wrapping(case: Case) -> None:
    """The registry wraps TypeError and ValueError, a bundle any exception, and neither repeats its text."""
    kind, secret = case.choice((*values.WRAPPED, *values.UNWRAPPED)), "s3cret" + text.text(case, 4)
    name, function = function_name(case), functions.open_function(case, keywords=0)
    error = function.error = kind(*[secret, 7][: case.choice((1, 0, 2))])
    bundle = bundle_with(case, name, function)
    direct = attempt(lambda: bundle.function_registry.call(name, [1], {}), Exception)
    if kind in values.WRAPPED:
        wrapped = isinstance(direct, FrozenFluentError) and direct.__cause__ is error
        case.check(wrapped, "the registry wraps bad arguments", kind.__name__, got=direct)
    else:
        case.check(direct is error, "the registry lets other exceptions through", kind.__name__, got=direct)
    bundle.add_resource(f"m = a{{ {name}(1) }}b")
    result, errors = bundle.format_pattern("m")
    case.count("wrapped errors", len(errors))
    got = result, [(code_of(e), e.category, e.diagnostic and e.diagnostic.function_name) for e in errors]
    expected = f"a{{!{name}}}b", [("FUNCTION_FAILED", "resolution", name)]
    case.equal(got, expected, "a failed function gives a fallback and one error")
    discreet = all("s3cret" not in repr(each) and kind.__name__ in str(each) for each in errors)
    case.check(discreet, "an error names the exception but not its text", errors=errors)


@fuzzer.pattern(weight=5)
def evil_objects(case: Case) -> None:
    """An awkward argument or result is shown or reported, and the bundle works afterwards."""
    odd, function = values.awkward(case), functions.open_function(case, keywords=0)
    function.result = odd.value
    bundle, route = bundle_with(case, "F", function), case.choice(("F($x)", "$x", "F()"))
    bundle.add_resource(f"m = {{ {route} }}")
    case.count("awkward values")
    # A `__str__` that raises is no FluentValue's: its own exception may come out, but no other.
    own = [values.Spite] * (odd.kind == "evil __str__")
    got = attempt(lambda: bundle.format_pattern("m", {"x": odd.value} if "$" in route else {}), *own)
    if not isinstance(got, Exception):
        right = odd.may_fail if got[1] else got[0] == odd.shown
        case.check(right, "an awkward value is shown or reported", odd.kind, errors=got[1])
    if route == "F($x)":
        intact = [args[0] is odd.value for args, _ in function.calls] == [True]
        case.check(intact, "a function gets the very object", odd.kind)
    bundle.add_resource("after = ok")
    case.check(
        bundle.format_pattern("after") == ("ok", ()), "a bundle works after an awkward value", odd.kind
    )


@fuzzer.pattern(weight=8)
def dict_interface(case: Case) -> None:
    """Every way to look a name up gives the same answer, for look-alike and unknown names too."""
    registry = Modelled()
    for _ in case.times(0, 4):
        registry.register_any(case)
    near = [form for name in registry.entries for form in (name.lower(), name.upper(), name[:-1], f" {name}")]
    registry.check(case, registry.some_name(case), *near)


@fuzzer.pattern(weight=8, raw=True)
def freeze_copy_lifecycle(case: Case) -> None:
    """A frozen registry stays as it is; a copy, a bundle's too, is open and goes its own way."""
    registries = [Modelled()]
    for _ in case.times(2, 8):
        step, registry = case.integer(0, 5), case.choice(registries)
        if step == 3:
            registry.freeze()
        elif step > 3:
            registries.append(registry.copy())
            if step == 5:
                registries[-1].real = FluentBundle("en", functions=registry.real).function_registry
            case.count("copies")
        else:
            registry.register_any(case, max_parameters=1)
        for each in registries:
            each.check(case)


@fuzzer.pattern(weight=8)
def fluent_function_decorator(case: Case) -> None:
    """Each form of the decorator keeps the function's name and signature, and marks it only if asked."""
    inject, bare = case.choice((True, None, False)), case.boolean()
    options: dict[str, Any] = {} if inject is None else {"inject_locale": inject}
    function = functions.open_function(case)
    plain, function.result = function.callable, values.value(case)
    function.callable = fluent_function(plain, **options) if bare else fluent_function(**options)(plain)
    function.takes_locale = bool(inject)
    registry = Modelled()
    registry.register(case, replace(function, callable=plain, takes_locale=False), ftl_name="PLAIN")
    name = registry.register(case, function)
    registry.check(case)
    registry.check_call(case, name or "")


@fuzzer.pattern(weight=6)
def metadata_api(case: Case) -> None:
    """The three built-ins take one value and the locale; no other name has such metadata."""
    default = create_default_registry() if case.one_in(8) else get_shared_registry()
    custom = Modelled()
    custom.register_any(case)
    builtin = case.choice(list(BUILTINS))
    for name in builtin, case.choice((builtin.lower(), BUILTINS[builtin])), custom.some_name(case):
        python_name, known = BUILTINS.get(name), name in BUILTINS
        record = function_metadata.FunctionMetadata(python_name or "", name, True, 1, cacheable=True)
        views = {
            "get_builtin_metadata": (custom.real.get_builtin_metadata(name), record if known else None),
            "get_expected_positional_args": (custom.real.get_expected_positional_args(name), known or None),
            "requires_locale_injection": (function_metadata.requires_locale_injection(name), known),
            "is_builtin_function": (function_metadata.is_builtin_function(name), known),
            "get_python_name": (function_metadata.get_python_name(name), python_name),
            "default function": (default.get_python_name(name), python_name),
            "default locale": (default.should_inject_locale(name), known),
            "default caching": (default.is_cacheable(name), known),
            "default freezing": (default.frozen, default is get_shared_registry()),
        }
        for view, (got, expected) in views.items():
            case.equal(got, expected, "metadata describes the built-ins alone", view, name=name)
        custom.check(case, name)


@fuzzer.pattern(weight=5)
def cacheable_functions(case: Case) -> None:
    """A bundle reuses a function's output only if it was declared cacheable, and until it is replaced."""
    cacheable, marked, name = case.boolean(), case.boolean(), function_name(case)
    first, second = functions.open_function(case, keywords=0), functions.open_function(case, keywords=0)
    second.result = "second"
    if marked:
        first.mark_for_locale()
    bundle = bundle_with(case, name, first, cache=CacheConfig(), cacheable=cacheable)
    bundle.add_resource(f"m = {{ {case.choice(('n', '-t', 'm.a'))} }}\n  .a = {{ n }}\n-t = {{ n }}")
    bundle.add_resource(f"n = {{ {name}(1) }}")
    results = [bundle.format_pattern("m") for _ in range(2)]
    reused = len(first.calls) == 1
    case.check(reused == cacheable, "only a cacheable function's output is reused", f"{cacheable=}")
    if case.boolean():
        bundle.add_function(name, second.callable)
    else:
        bundle.function_registry.register(second.callable, ftl_name=name)
    results.append(bundle.format_pattern("m"))
    expected = [("result", ()), ("result", ()), ("second", ())]
    case.equal(results, expected, "a bundle calls the latest function")
    shared = get_shared_registry()
    untouched = {each: shared.get_python_name(each) for each in shared} == BUILTINS
    case.check(untouched, "a bundle's functions stay out of the shared registry")


if __name__ == "__main__":
    fuzzer.main()
