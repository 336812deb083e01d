"""The same calls on two releases of a library, in one process."""

import copy
import inspect
import operator
import signal
import sys
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from enum import Enum
from importlib import import_module
from importlib.machinery import ExtensionFileLoader, ModuleSpec, PathFinder
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import Any, NoReturn

from fuzzloom.errors import FuzzloomError
from fuzzloom.harness.case import Case, Refused
from fuzzloom.harness.evidence.equality import first_difference
from fuzzloom.harness.layout import started_in
from fuzzloom.harness.sandboxed import sandboxed
from fuzzloom.isolation.rehearsal import survives
from fuzzloom.isolation.sandbox.hook import sandbox
from fuzzloom.oracles.installing import folder_with, version_of
from fuzzloom.oracles.laws import consume, consume_async
from fuzzloom.oracles.refusals import BadValue, Refusal
from fuzzloom.oracles.visible import common, seen

_OLD_SECONDS = 0.5  # of CPU, for one call
_OLD_WAIT = 1  # seconds on the wall clock, for one that awaits
_BRIDGES = {"ctypes", "_ctypes", "cffi", "_cffi_backend"}
_set_timer = inspect.unwrap(signal.setitimer)  # the sandbox keeps it from targets


class _OldHang(BaseException):
    pass


class Release:
    """Another release of `package`: a folder, relative to the harness, or a requirement like mylib==1.4."""

    def __init__(self, package: str, source: str, *, base: Path | None = None) -> None:
        base = base or (started_in() / sys._getframe(1).f_globals.get("__file__", "harness")).parent
        self._top = top = package.partition(".")[0]
        self._folder = str(folder_with(top, source, base))
        self._new = import_module(top)
        self._modules: dict[str, ModuleType] = {}
        self._new_names: list[str] = []
        self._module_count = 0
        self._is_native = False
        try:
            # If the new release was imported in the sandbox, so is this one.
            with self._in_place(), sandboxed() if sandbox.cache_info().currsize else nullcontext():
                import_module(package)
        except Exception as error:
            raise FuzzloomError(f"cannot import {package} from {source}: {error}") from None
        self._old = self._modules[top]
        if self._old.__spec__ == self._new.__spec__:
            raise FuzzloomError(f"{source} holds the very {top} that is being fuzzed: name another release")
        self.versions = {"new_release": version_of(self._new), "old_release": version_of(self._old)}

    def beside(self, case: Case) -> Any:
        """Stands for the package. Each call through it is made on both releases, and compared."""
        return _Both(self, case, self._new, self._old, self._top)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [self._folder]) if name == self._top else None

    def _names(self) -> list[str]:
        return [name for name in sys.modules if name.partition(".")[0] == self._top]

    @contextmanager
    def _in_place(self) -> Iterator[None]:
        """An import inside the old release must find the old modules."""
        modules = sys.modules
        if len(modules) != self._module_count:
            self._new_names = self._names()
        new = {name: modules.pop(name) for name in self._new_names}
        modules.update(self._modules)
        count = len(modules)
        sys.meta_path.insert(0, self)
        sys.path.append(self._folder)  # for what only the old release needs
        try:
            yield
        finally:
            sys.path.remove(self._folder)
            sys.meta_path.remove(self)
            names = list(self._modules) if len(modules) == count else self._names()
            loaded = {name: modules.pop(name) for name in names}
            if len(loaded) != len(self._modules):
                self._is_native = any(map(_is_native, loaded.values()))
            self._modules = loaded
            modules.update(new)
            self._module_count = len(modules)

    def _on_old(self, call: Callable[[], Any]) -> tuple[Any, BaseException | None]:
        """Its value or its refusal. A crash or a hang of the old release ends the case."""
        timed = threading.current_thread() is threading.main_thread()
        if timed and signal.getsignal(signal.SIGVTALRM) is not _give_up:
            signal.signal(signal.SIGVTALRM, _give_up)
        with self._in_place():
            # A fault in native code would end this process, and be taken for the new release's.
            if self._is_native and not survives(lambda: _outcome(call, _OLD_WAIT), _OLD_SECONDS):
                raise Refused
            try:
                _set_timer(signal.ITIMER_VIRTUAL, _OLD_SECONDS * timed)
                return _outcome(call, _OLD_WAIT)
            except FuzzloomError:
                raise
            except (Exception, _OldHang):
                raise Refused from None
            finally:
                _set_timer(signal.ITIMER_VIRTUAL, 0)


def _give_up(*_: object) -> NoReturn:
    raise _OldHang


def _is_native(module: ModuleType) -> bool:
    """Whether it is an extension, or may call native code by itself."""
    values = vars(module).values()
    homes = (each.__name__ if type(each) is ModuleType else type(each).__module__ for each in values)
    return isinstance(module.__loader__, ExtensionFileLoader) or not _BRIDGES.isdisjoint(homes)


def _awaited(value: Awaitable[object], seconds: float | None) -> object:
    import asyncio  # it is slow to import

    async def finished() -> "asyncio.Future[object] | None":
        done, _ = await asyncio.wait([asyncio.ensure_future(value)], timeout=seconds)
        return next(iter(done), None)

    if asyncio._get_running_loop():
        raise FuzzloomError(
            "beside(case) awaits both releases itself: use it in a plain `def`, with no `await`"
        )
    if (task := asyncio.run(finished())) is None:
        raise _OldHang
    return task.result()


def _outcome(call: Callable[[], Any], wait: float | None = None) -> tuple[Any, BaseException | None]:
    try:
        value = call()
        value = consume_async(value) if isinstance(value, AsyncIterator) else value
        value = _awaited(value, wait) if inspect.isawaitable(value) else value
        return (consume(value) if isinstance(value, Iterator) else value), None
    except (Exception, SystemExit) as error:
        if isinstance(error, (Refusal, BadValue)):
            return None, error
        raise


def _forwarded(name: str) -> Callable[..., Any]:
    def method(self: "_Both", *arguments: object) -> Any:
        apply = getattr(operator, name)
        return self._compare(f"{self._path}.{name}", apply, (self, *arguments), {})

    return method


class _Both:
    """A module, a function or an object of the new release, and its twin in the old one."""

    def __init__(self, release: Release, case: Case, new: Any, old: Any, path: str) -> None:
        self._release, self._case, self._new, self._old, self._path = release, case, new, old, path

    def __getattr__(self, name: str) -> Any:
        path = f"{self._path}.{name}"
        if not isinstance(self._new, ModuleType | type) and not callable(
            getattr(type(self._new), name, None)
        ):
            return self._compare(path, getattr, (self, name), {})
        old = getattr(self._old, name, None)
        if old is None and isinstance(self._old, ModuleType):
            old, _ = self._release._on_old(lambda: resolve_name(path))
        if old is None:
            raise Refused  # it is new
        return _Both(self._release, self._case, getattr(self._new, name), old, path)

    def __repr__(self) -> str:
        return repr(self._new)

    def __call__(self, /, *arguments: object, **named: object) -> Any:
        return self._compare(self._path, operator.call, (self, *arguments), named)

    __getitem__, __setitem__, __delitem__ = map(_forwarded, ("getitem", "setitem", "delitem"))
    __add__, __sub__, __mul__, __contains__ = map(_forwarded, ("add", "sub", "mul", "contains"))
    __and__, __or__, __xor__ = map(_forwarded, ("and_", "or_", "xor"))

    def _compare(
        self, path: str, apply: Callable[..., Any], arguments: Sequence[object], named: dict[str, object]
    ) -> Any:
        release, case = self._release, self._case
        (old_arguments, old_named), _ = release._on_old(lambda: _for_old([list(arguments), named]))
        # First the old one: where that crashes, there is nothing to hold the new one to.
        old, old_refusal = release._on_old(lambda: apply(*old_arguments, **old_named))
        new, refusal = _outcome(lambda: apply(*_for_new(arguments), **_for_new(named)))
        actual, expected = refusal or new, old_refusal or old
        if refusal and old_refusal:
            # Callers catch the old class, so a subclass of it is no change.
            before, now = type(old_refusal).__name__, [kind.__name__ for kind in type(refusal).__mro__]
            cause = "" if before in now else f"{now[0]} in place of {before}"
        elif refusal or old_refusal:
            which = "new" if refusal else "old"
            cause = f"only the {which} one refuses, with {type(refusal or old_refusal).__name__}"
        else:
            expected, _ = release._on_old(lambda: seen(old))
            actual, expected = common(seen(new), expected)
            given = f", given a {type(_for_new(arguments[1])).__name__}" if arguments[1:] else ""
            cause = difference.cause + given if (difference := first_difference(actual, expected)) else ""
        claim = f"{path} does what it did in the other release"
        if not case.check(not cause, claim, cause, actual=actual, expected=expected, **release.versions):
            raise Refused  # the two have parted ways
        if refusal:
            raise Refused
        is_own = type(new).__module__.partition(".")[0] == release._top
        return _Both(release, case, new, old, type(new).__name__) if is_own else new


def _mapped(value: Any, leaf: Callable[[Any], object]) -> Any:
    if type(value) is dict:
        return {_mapped(key, leaf): _mapped(item, leaf) for key, item in value.items()}
    if type(value) in (list, tuple, set):
        return type(value)(_mapped(item, leaf) for item in value)
    return leaf(value)


def _for_new(value: Any) -> Any:
    return _mapped(value, lambda each: each._new if isinstance(each, _Both) else each)


def _for_old(value: Any) -> Any:
    def twin(each: Any) -> object:
        if isinstance(each, Enum):
            return resolve_name(f"{type(each).__module__}:{type(each).__qualname__}")(each.value)
        return each._old if isinstance(each, _Both) else copy.deepcopy(each)

    return _mapped(value, twin)
