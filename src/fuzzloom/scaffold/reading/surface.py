"""Which names make up a package's public API."""

import ast
import enum
import inspect
import pkgutil
import re
import sys
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from importlib import import_module
from importlib.machinery import SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, NamedTuple

from fuzzloom.scaffold.reading.sources import definition_of, python_function

OPERATORS = {"add": "+", "sub": "-", "mul": "*", "and": "&", "or": "|", "xor": "^"}
NATIVE = "it is native code, which the sandbox cannot see into: name it with --function to call it"

_INTERNAL = "the package uses it, and does not export or document it"
_UNOFFERED = "it lies in a submodule, and nothing shows that it is for users: name it with --function"
_HELPER = "its class uses it, and does not document it"
_SLEEPER = "it waits for as long as it is told to"
_READER = re.compile("parse|load|from|decode")
_SPECIAL = {f"__{name}__" for name in ("call", "getitem", "setitem", "delitem", "contains", *OPERATORS)}
_NO_API = re.compile(
    r"_.*|tests?|test_.*|testing|conftest|setup|cli|main|cmdline|commands?|vendor(ed)?|compat"
)
_SETTERS = re.compile(
    r"(un|de)?(register|activate|install|configure|patch|reset|clear|enable|disable|set)(_.*)?"
)
_WAITS = re.compile(r"(sleep|wait)(_.*)?")
_STEPWISE = re.compile(r".*(Parser|Lexer|Tokenizer|Scanner)")
_ENTRIES = re.compile(f"{_READER.pattern}|feed|close|read$|tokenize|reset")
_PREFIX = re.compile(r"(?!get_|set_|to_|from_|as_|is_)([a-z]+)_(%s|\{\w*\})?(_\w+)?")
_PARSERS = frozenset({"_markupbase", "configparser", "html.parser", "shlex", "string", "textwrap"})
_DEPTH_GUARD = re.compile(r"RecursionError|(?i:max_?(nest|recursion|\w*depth))")
_DOCSTRING_AT = 3  # it is among the first constants of its code
_MAX_MODULES = 200
_MANY_METHODS = 12


class Member(NamedTuple):
    """Something to call."""

    path: str  # as the harness writes it; for a method, with its class
    function: Any
    module: str  # to import for it
    owner: type | None = None  # of a method or a property, which needs an instance
    is_property: bool = False
    is_wanted: bool = False  # asked for by name
    is_setter: bool = False  # of a property

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]


class Surface:
    def __init__(self, target: str, attempt: Callable[[str, Callable[[], object]], str]) -> None:
        """`attempt` runs code of the package in the sandbox, and says what went wrong."""
        self.target, self.top = target, target.partition(".")[0]
        self.left_out: dict[str, str] = {}
        self.documented: set[str] = set()
        self.places: dict[int, Member] = {}  # of each function and class, by its id
        self._attempt = attempt
        self.modules = [target]
        for each in self.modules:  # it grows
            self.modules += self._submodules(each)

    def _submodules(self, package_name: str) -> Iterator[str]:
        package = sys.modules[package_name]
        for found in pkgutil.iter_modules(getattr(package, "__path__", ())):
            name = f"{package_name}.{found.name}"
            if _NO_API.fullmatch(found.name) or not found.name.isidentifier():
                continue
            if len(self.modules) >= _MAX_MODULES:
                self.left_out[name] = f"the package has over {_MAX_MODULES} modules: give it as --target"
            elif problem := self._attempt(name, partial(import_module, name)):
                self.left_out[name] = f"importing it {problem}"
            elif getattr(package, found.name, None) is sys.modules[name]:  # else a function hides it
                yield name

    @cached_property
    def place(self) -> Path:
        """The folder or the file of the whole package."""
        top = sys.modules[self.top]
        return Path(next(iter(getattr(top, "__path__", ())), None) or getattr(top, "__file__", "")).resolve()

    @cached_property
    def files(self) -> list[str]:
        inside = (m for name, m in sorted(sys.modules.items()) if (name + ".").startswith(self.target + "."))
        return [
            file for module in inside if (file := getattr(module, "__file__", None) or "").endswith(".py")
        ]

    @cached_property
    def _codes(self) -> dict[str, list[CodeType]]:
        """All the code of each of its modules."""
        found = {}
        for name, module in list(sys.modules.items()):
            file = getattr(module, "__file__", None)
            if file in self.files and name.partition(".")[0] == self.top:
                found[name] = codes = list(filter(None, [SourceFileLoader(name, str(file)).get_code(name)]))
                for code in codes:  # it grows
                    codes += [each for each in code.co_consts if isinstance(each, CodeType)]
        return found

    def docstrings(self) -> Iterator[str]:
        """And any other text with a doctest. Reading them from bytecode spares parsing each file."""
        for codes in self._codes.values():
            for code in codes:
                for index, text in enumerate(code.co_consts):
                    if isinstance(text, str) and (">>>" in text or (index < _DOCSTRING_AT and "\n" in text)):
                        yield text

    @cached_property
    def _used(self) -> set[str]:
        """The names that the package's functions refer to, and that one module takes from another."""
        names: set[str] = set()
        for name, codes in self._codes.items():
            names.update(key for key, value in vars(sys.modules[name]).items() if _is_imported(value, name))
            names.update(*(code.co_names for code in codes if code.co_flags & inspect.CO_NEWLOCALS))
            names.update(*(set(code.co_names) - vars(sys.modules[name]).keys() for code in codes[:1]))
        return names

    def is_own(self, value: Any) -> bool:
        home = str(getattr(value, "__module__", None) or type(value).__module__)
        return home.partition(".")[0].lstrip("_") == self.top.lstrip("_")

    def members(self) -> list[Member]:
        """The functions, the classes, and their class methods."""
        found = list(self._exports(self.target))
        has_facade = bool(found)
        if not hasattr(sys.modules[self.target], "__all__") and any(
            each.name in self.documented for each in found
        ):
            for member in list(found):
                if member.name not in self.documented and self._is_for_own_use(member):
                    self.left_out[member.path] = _INTERNAL
                    found.remove(member)
        shown = self.documented - {each.name for each in found}  # an example means the exported one
        for module in self.modules[1:]:
            for member in self._exports(module):
                promised = member.name in shown or bool(
                    hasattr(sys.modules[module], "__all__") and member.function.__doc__
                )
                promised |= _is_offered_reader(member)
                if has_facade and not promised and member.name in self._used:
                    self.left_out[member.path] = _INTERNAL
                elif has_facade and member.name not in shown and self._is_a_part(member):
                    self.left_out[member.path] = _UNOFFERED
                else:
                    found.append(member)
        for member in list(found):
            if inspect.isclass(member.function):
                found += self._class_methods(member)
        return [member for member in found if self._is_callable(member)]

    def _is_a_part(self, member: Member) -> bool:
        """Of a name in a submodule: a class that plugs into the package, or a function that says nothing."""
        value = member.function
        if getattr(value, "__module__", "") != member.module:  # a subpackage exports it
            return False
        if inspect.isclass(value):
            return not issubclass(value, BaseException) and any(map(self.is_own, value.__mro__[1:]))
        found = definition_of(python_function(value))
        is_annotated = not found or found.returns or any(each.annotation for each in found.args.args)
        return not (value.__doc__ or is_annotated or _READER.match(member.name))

    def _is_for_own_use(self, member: Member) -> bool:
        """Of a name in the target module: a helper with no docstring, or one that it imports to call."""
        if getattr(member.function, "__module__", "") == self.target:
            return not member.function.__doc__ and member.name in self._used
        codes = (each for each in self._codes.get(self.target, ()) if each.co_flags & inspect.CO_NEWLOCALS)
        is_helper = inspect.isfunction(member.function) and not _READER.match(member.name)
        return is_helper and any(member.name in each.co_names for each in codes)

    def _names(self, module: ModuleType) -> list[str]:
        listed = getattr(module, "__all__", None)
        names = [name for name in vars(module) if name[:1] != "_"]
        if listed is not None:
            # A package may list only its modules, or forget what its README shows.
            lists_calls = any(callable(vars(module).get(name, len)) for name in listed)
            others = [name for name in names if name in self.documented or not lists_calls]
            names = [*listed, *(others if module is sys.modules[self.target] else ())]
        names = [n for n in names if isinstance(n, str) and n.isidentifier() and n not in ("main", "cli")]
        # A second name for the same thing comes after the first.
        return sorted(names, key=lambda name: _own_name(vars(module).get(name), name) != name)

    def _exports(self, path: str) -> Iterator[Member]:
        module = sys.modules[path]
        listed = getattr(module, "__all__", ())
        for name in self._names(module):
            if name not in vars(module) and self._attempt(f"{path}.{name}", partial(getattr, module, name)):
                continue
            value = getattr(module, name)
            is_alias = type(value).__module__ in ("typing", "types", "typing_extensions")
            if not callable(value) or is_alias or id(value) in self.places:
                continue
            home = getattr(value, "__module__", None)
            # A plain module imports a function or a class in order to use it, and a package to export it.
            is_defined = inspect.isroutine(value) or inspect.isclass(value)
            is_offered = name in listed or hasattr(module, "__path__") or home == path
            is_ours = self.is_own(getattr(value, "func", value)) or (
                name in listed and inspect.isroutine(value)
            )
            if is_ours and (is_offered or not is_defined):
                self.places[id(value)] = member = Member(f"{path}.{name}", value, path)
                yield member

    def _is_callable(self, member: Member) -> bool:
        value = member.function
        if re.match(r"\W*deprecated", str(value.__doc__), re.IGNORECASE):
            self.left_out[member.path] = "it is deprecated"
        elif "unsafe" in member.name.lower():
            self.left_out[member.path] = "it is meant to run what it is given"
        elif _sleeps(member.name, value):
            self.left_out[member.path] = _SLEEPER
        elif inspect.isclass(value):
            is_type = getattr(value, "_is_protocol", False) or hasattr(value, "__required_keys__")
            is_type = is_type or member.name.lower().endswith("mixin")
            if is_type or issubclass(value, BaseException | enum.Enum) or inspect.isabstract(value):
                return False
            if value.__flags__ & 1 << 9 and not value.__flags__ & 1 << 8:  # made by a class statement
                return True
        if not python_function(value):
            self.left_out[member.path] = NATIVE
        elif _is_wrapper(python_function(value), member.name) and member.name not in self.documented:
            self.left_out[member.path] = "a decorator hides its parameters"
        elif _SETTERS.fullmatch(member.name) and not _has_result(value):
            self.left_out[member.path] = "it changes what later calls do, so that findings would not replay"
        return member.path not in self.left_out

    def _attributes(self, kind: type) -> dict[str, Any]:
        found = {name: value for base in reversed(kind.__mro__) for name, value in vars(base).items()}
        inherited = {name for base in kind.__mro__ if self.is_own(base) for name in vars(base)}
        return {n: value for n, value in found.items() if n in inherited and (n[0] != "_" or n in _SPECIAL)}

    def _class_methods(self, member: Member) -> Iterator[Member]:
        for name, value in self._attributes(member.function).items():
            is_new = name in vars(member.function) or isinstance(value, classmethod)
            if isinstance(value, classmethod | staticmethod) and is_new:
                path, is_shown = f"{member.path}.{name}", value.__func__.__doc__ or name in self.documented
                if name in self._used and not (is_shown or _READER.match(name)):
                    self.left_out[path] = _HELPER
                else:
                    yield Member(path, getattr(member.function, name), member.module)

    def methods(self, kind: type) -> Iterator[Member]:
        home, attributes = self.place_of(kind), self._attributes(kind)
        assert home
        may_have_helpers = len(attributes) > _MANY_METHODS or home.module != self.target
        may_have_helpers |= bool(_STEPWISE.fullmatch(kind.__name__))
        for name, value in attributes.items():
            path = f"{home.path}.{name}"
            if isinstance(value, property | cached_property):
                if getter := value.fget if isinstance(value, property) else value.func:
                    yield Member(path, getter, home.module, kind, True)
                if inspect.isfunction(setter := getattr(value, "fset", None)):
                    yield Member(path, setter, home.module, kind, is_setter=True)
            elif isinstance(value, classmethod | staticmethod | type) or not callable(value):
                continue
            elif not python_function(value):
                self.left_out[path] = NATIVE
            elif _sleeps(name, value):
                self.left_out[path] = _SLEEPER
            elif may_have_helpers and self._is_helper(name, value, kind):
                self.left_out[path] = _HELPER
            elif inspect.isroutine(value):
                yield Member(path, value, home.module, kind)

    def _is_helper(self, name: str, method: object, kind: type) -> bool:
        if (
            name in self.documented
            or name in _SPECIAL
            or any(hasattr(base, name) for base in (list, dict, set))
        ):
            return False
        is_callback = any(name in vars(base) for base in kind.__mro__ if not self.is_own(base))
        # A parser's steps need the state in which it calls them, whatever their docstrings say.
        is_step = _STEPWISE.fullmatch(kind.__name__) and not _ENTRIES.match(name)
        is_inner = bool(is_step or not method.__doc__) and name in self._used
        return is_callback or self._is_dispatched(name) or is_inner

    def _is_dispatched(self, name: str) -> bool:
        """Whether the package finds it by a name that it puts together, as in `"visit_" + kind`."""
        prefix, bar, _ = name.partition("_")
        return bool(bar) and prefix in self._prefixes

    @cached_property
    def _prefixes(self) -> set[str]:
        codes = (each for codes in self._codes.values() for each in codes if "getattr" in each.co_names)
        texts = (each for code in codes for each in code.co_consts if isinstance(each, str))
        return {found[1] for text in texts if (found := _PREFIX.fullmatch(text))}

    @cached_property
    def borrowed(self) -> list[str]:
        """The standard library's parsers that its classes extend. Their conditions are the package's too."""
        values = (value for name in self._codes for value in list(vars(sys.modules[name]).values()))
        classes = (each for each in values if inspect.isclass(each) and self.is_own(each))
        return sorted(
            {base.__module__ for each in classes for base in each.__mro__} & _PARSERS - {self.target}
        )

    @cached_property
    def limits_depth(self) -> bool:
        """Whether it guards against deep nesting, so that a RecursionError is a hole in that guard."""
        codes = (each for codes in self._codes.values() for each in codes)
        return any(_DEPTH_GUARD.search(name) for each in codes for name in each.co_names)

    def place_of(self, kind: type) -> Member | None:
        """How the harness can name a class, which may be one that only comes back from calls."""
        if id(kind) not in self.places and self.is_own(kind) and not kind.__name__.startswith("_"):
            path = f"{kind.__module__}.{kind.__qualname__}"
            try:
                if (
                    pkgutil.resolve_name(path) is kind
                    and eval(path, {self.top: sys.modules[self.top]}) is kind
                ):
                    self.places[id(kind)] = Member(path, kind, kind.__module__)
            except (ImportError, AttributeError, ValueError, NameError):
                return None
        return self.places.get(id(kind))


def _is_imported(value: object, module: str) -> bool:
    is_defined = inspect.isclass(value) or inspect.isfunction(value)
    return is_defined and value.__module__ != module


def _is_offered_reader(member: Member) -> bool:
    """A way in is public even if the package takes it too. One step of a parser needs more than the text."""
    function = member.function
    if not (inspect.isfunction(function) and _READER.match(member.name)):
        return False
    takes_one = function.__code__.co_argcount - len(function.__defaults__ or ()) == 1
    return takes_one and bool(function.__doc__ or hasattr(sys.modules[member.module], "__path__"))


def _sleeps(name: str, value: object) -> bool:
    function = _WAITS.fullmatch(name) and python_function(value)
    return bool(function and "sleep" in function.__code__.co_names)


def _is_wrapper(function: Any, name: str) -> bool:
    code = function.__code__
    takes_all = code.co_flags & inspect.CO_VARARGS and code.co_flags & inspect.CO_VARKEYWORDS
    return bool(takes_all and code.co_freevars and not code.co_argcount and code.co_name != name)


def _own_name(value: object, default: str) -> str:
    return value.__name__ if inspect.isclass(value) or inspect.isfunction(value) else default


def _has_result(function: Any) -> bool:
    """Besides its own argument, which a decorator gives back."""
    definition = definition_of(python_function(function))
    if not definition:
        return True
    given = {each.arg for each in definition.args.args}
    results = (node.value for node in ast.walk(definition) if isinstance(node, ast.Return | ast.Yield))
    return any(value and getattr(value, "id", None) not in given for value in results)
