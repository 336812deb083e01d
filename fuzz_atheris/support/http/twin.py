"""httpcore's async pools behind the face of its plain ones, so that each check serves for both."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from inspect import isawaitable
from traceback import walk_tb
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

import httpcore

from fuzz_atheris.support.http.server import ORIGIN_TLS, Server, Stream

_ASYNC_NAMES = {"read": "aread", "close": "aclose", "iter_stream": "aiter_stream"}


class Loop(asyncio.BaseEventLoop):
    """Runs tasks and timers. It lacks the pair of sockets by which asyncio's own loops wake themselves."""

    _selector = SimpleNamespace(select=lambda timeout: ())
    _process_events = _write_to_self = staticmethod(lambda *_: None)


class _Awaited:
    """A mock server or stream whose methods are coroutines. Each lets the other tasks take a turn."""

    def __init__(self, plain: Server | Stream) -> None:
        self._plain = plain

    def __getattr__(self, name: str) -> Any:
        method = getattr(self._plain, name.replace("aclose", "close"))
        return method if name == "get_extra_info" else partial(_in_turn, method)


async def _in_turn(method: Callable[..., object], *arguments: object, **options: object) -> object:
    await asyncio.sleep(0)
    result = method(*arguments, **options)
    return _Awaited(result) if isinstance(result, Stream) else result


async def _one_by_one(pieces: Iterable[bytes]) -> AsyncIterator[bytes]:
    for piece in pieces:
        yield piece


def async_pool(server: Server, kind: str = "ConnectionPool", **options: Any) -> Any:
    made = getattr(httpcore, f"Async{kind}")
    return made(ssl_context=ORIGIN_TLS, network_backend=_Awaited(server), **options)


class _Plain:
    """An async pool, context, response or stream whose methods wait for their result."""

    def __init__(self, inner: Any, run: Callable[[Awaitable[Any]], Any]) -> None:
        self._inner, self._run = inner, run

    def __getattr__(self, name: str) -> Any:
        is_response = isinstance(self._inner, httpcore.Response)
        found = getattr(self._inner, _ASYNC_NAMES.get(name, name) if is_response else name)
        if name == "extensions":
            return found | {"network_stream": _Plain(found["network_stream"], self._run)}
        return partial(self._call, found) if callable(found) else found

    def _call(self, method: Callable[..., Any], *arguments: object, **options: Any) -> Any:
        if isinstance(options.get("content"), Iterator):
            options["content"] = _one_by_one(options["content"])
        if "trace" in options.get("extensions", ()):
            options["extensions"] = {"trace": partial(_in_turn, options["extensions"]["trace"])}
        result = method(*arguments, **options)
        if isinstance(result, AsyncIterator):
            return iter(lambda: self._run(anext(result, None)), None)
        result = self._run(result) if isawaitable(result) else result
        return result if isinstance(result, bytes | int | None) else _Plain(result, self._run)

    def __enter__(self) -> Any:
        return self.__getattr__("__aenter__")()

    def __exit__(self, *error: object) -> Any:
        return self.__getattr__("__aexit__")(*error)

    def __repr__(self) -> str:
        return repr(self._inner).replace("Async", "")


@contextmanager
def in_place_of_plain_pools() -> Iterator[None]:
    def pool(*given: Any, **options: Any) -> _Plain:
        return _Plain(async_pool(*given, **options), runner.get_loop().run_until_complete)

    with asyncio.Runner(loop_factory=Loop) as runner, patch.object(Server, "pool", pool):
        yield


class Echo(Stream):
    """Answers each request with the last character of its path."""

    def write(self, buffer: bytes, timeout: float | None = None) -> None:
        if buffer:
            self._greeting += b"HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\n" + buffer.split()[1][-1:]


async def fetch(pool: Any, url: str, cancelled_in: list[str]) -> Any:
    try:
        return (await pool.request("GET", url)).content.decode()
    except asyncio.CancelledError as error:
        codes = [frame.f_code for frame, _ in walk_tb(error.__traceback__)]
        cancelled_in += [code.co_qualname for code in codes if "/httpcore/_async/" in code.co_filename][-1:]
        raise
