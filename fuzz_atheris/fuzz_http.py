"""httpcore over mock streams, plain and async: URLs, requests, proxies, the pool, responses and HTTP/2."""

import asyncio
from collections.abc import Coroutine
from dataclasses import replace
from functools import partial
from typing import Any

from fuzz_common import Case, Fuzzer, attempt, explain, instrument, raises

with instrument("httpcore", "h11"):
    import h11
    import httpcore

from fuzz_atheris.support.http import (
    fields,
    http2,
    pooling,
    quirks,
    reference,
    requests,
    responses,
    socks,
    twin,
    urls,
)
from fuzz_atheris.support.http.requests import Call, Route
from fuzz_atheris.support.http.responses import URL
from fuzz_atheris.support.http.server import EMPTY_ANSWER, Event, Server
from fuzzloom.values import text

fuzzer = Fuzzer("http")

MAX_HEAD = 100 * 1024
SEEN = "the server sees the request that was made"


def described(url: httpcore.URL) -> list[Event]:
    parts: list[Event] = [(name, getattr(url, name)) for name in ("scheme", "host", "port", "target")]
    if url.scheme.decode() in urls.DEFAULT_PORTS:
        parts += [("origin", url.origin.scheme, url.origin.host, url.origin.port), ("bytes", bytes(url))]
    return parts


def check_exchange(case: Case, call: Call, route: Route) -> None:
    seen, model = requests.exchange(call, route), partial(requests.expected, call, route)
    quirks.check(case, SEEN, seen, model, call=call, route=route)


def check_response(case: Case, method: str, data: bytes, cuts: list[int]) -> None:
    pieces = responses.fragments(data, cuts)
    got = responses.receive(method, pieces, streamed=len(cuts) % 2 == 1)
    case.observe((method, data), got and tuple(got))
    case.share("responses accepted", got)
    expected = attempt(
        lambda: reference.read(method, data), reference.InvalidError, reference.UnspecifiedError
    )
    if isinstance(expected, reference.InvalidError):
        case.check(got is None, "an invalid response is refused", expected, pieces=pieces, got=got)
    elif isinstance(expected, reference.Message):
        rows = zip(expected._fields, expected, got or expected, strict=True)
        cause = next((name for name, due, seen in rows if due != seen), "refused")
        case.equal(got, expected, "a response is read as sent", cause, pieces=pieces)
    else:
        whole = responses.receive(method, [data])
        case.equal(got, whole, "where reads end changes nothing", pieces=pieces)
        typed = got is None or all(isinstance(part, bytes) for part in (got.version, got.reason, got.body))
        case.check(typed, "a response has parts of the documented types", pieces=pieces, actual=got)


def cuts(case: Case) -> list[int]:
    style = case.integer(0, 15)
    return list(range(64)) if style == 15 else [case.integer(1, 255) for _ in range(style % 4)]


@fuzzer.pattern(weight=12)
def built_url(case: Case) -> None:
    """A URL that is put together from parts comes apart into the same ones."""
    parts = urls.url(case)
    source = urls.spelled(case, parts)
    url = httpcore.URL(source.encode() if case.boolean() else source)
    quirks.check(case, "a URL has its parts", described(url), parts.described, source=source)


@fuzzer.pattern(weight=12, raw=True)
def any_url(case: Case) -> None:
    """httpcore reads a URL as `urlsplit` does. Text must be ASCII, and bytes need not be."""
    check_url(case, case.text())


def check_url(case: Case, line: str) -> None:
    source = line.removesuffix("\n") or "/"
    if not source.isascii():
        case.check(raises(lambda: httpcore.URL(source), TypeError), "text must be ASCII", source=source)
        target = b"/" + "".join(filter(str.isalpha, source)).encode()
        got = httpcore.URL(b"http://origin.test" + target).target
        case.equal(got, target, "bytes need not be ASCII")
        return
    parts, url = (
        attempt(lambda: urls.split(source), ValueError),
        attempt(lambda: httpcore.URL(source), ValueError),
    )
    if isinstance(parts, Exception) or isinstance(url, Exception):
        case.check(
            type(url) is type(parts), "a URL is refused just if urlsplit refuses it", source=source, got=url
        )
    else:
        quirks.check(case, "a URL has its parts", described(url), parts.described, source=source)


@fuzzer.pattern(weight=3)
def equality(case: Case) -> None:
    """The pool shares a connection by origin, so a change in any one part must make two unequal."""
    parts = urls.url(case)._replace(path="/", query=None)
    changes: dict[str, Any] = {"scheme": "wss", "host": "b.test", "port": 81, "path": "/b", "query": None}
    changed = case.choice(tuple(changes))
    other = parts._replace(**{changed: changes[changed]})
    a, b = (httpcore.URL(scheme=p.scheme, host=p.host, port=p.port, target=p.path) for p in (parts, other))
    origins = [(url.origin.scheme, url.origin.host, url.origin.port) for url in (a, b)]
    right = (a == b, a.origin == b.origin) == (parts == other, origins[0] == origins[1])
    case.check(right and a != bytes(a) and a.origin != a, "equal means equal in each part", changed, a=a, b=b)


@fuzzer.pattern(weight=20)
def direct_request(case: Case) -> None:
    """The address, retries, TLS name, timeouts and bytes all follow from the call and the pool's options."""
    route = requests.direct(case)
    if case.one_in(16):
        route.options["uds"] = "mock.socket"
    check_exchange(case, requests.call(case), route)


@fuzzer.pattern(weight=12)
def proxied_request(case: Case) -> None:
    """A proxy is sent a plain request in absolute form, and asked to open a tunnel for any other."""
    route = requests.proxied(case)
    check_exchange(case, requests.call(case), route)


@fuzzer.pattern(weight=8)
def illegal_request(case: Case) -> None:
    """No part of a request may break out of its place: it is refused unsent, or else sent as it is."""
    place, odd = case.choice(("value", "name", "method", "target")), bytes([case.choice(fields.SYNTAX)])
    word = case.choice((b"a%bb", b"%ba", b"a%b", b"a%b\nX: 1", b"a%b\n")) % odd
    call = requests.call(case)
    if place == "method":
        call.method = word
    elif place == "target":
        call.extensions["target"] = word
    else:
        call.headers.append((word, b"1") if place == "name" else (b"X", word))
    seen = requests.exchange(call, Route())
    if place == "value":
        legal, illegal = bool(fields.VALUE.fullmatch(word)), bool(fields.FORBIDDEN.search(word))
    else:
        legal = bool(fields.TARGET.fullmatch(word) if place == "target" else fields.TOKEN.fullmatch(word))
        illegal = not legal
    refused = ("end", "LocalProtocolError") in seen and all(event[0] != "write" for event in seen)
    right = not legal if refused else not illegal
    if (
        case.check(right, "just the illegal requests are refused", place, call=call, seen=seen)
        and not refused
    ):
        check_exchange(case, call, Route())


@fuzzer.pattern(weight=2)
def wrong_length(case: Case) -> None:
    """A body that belies its Content-Length would shift the next request, so the call must fail."""
    error, body = case.choice((1, -1, 9)), case.take(case.integer(1, 8)) + b"."
    headers = [(b"Content-Length", b"%d" % (len(body) + error))]
    call = replace(requests.call(case), headers=headers, content=body)
    seen = requests.exchange(call, Route(), h11.LocalProtocolError)
    refused = ("end", "LocalProtocolError") in seen
    model = partial(requests.escaping, call, len(body) + error)
    known = not refused and explain(seen, model, "unknown") != "unknown"
    cause = "h11's exception escapes" if known else "it is sent, or fails in another way"
    case.check(refused, "a wrong length is refused", cause, call=call, seen=seen)


@fuzzer.pattern(weight=2)
def bad_argument(case: Case) -> None:
    """A wrong type, text that is not ASCII and a foreign scheme are refused before any connection is made."""
    foreign, scheme = (
        "a" + case.choice(text.PLANE_EDGES),
        case.choice(("", "ftp:", "socks5:", "htt:", "httpss:")),
    )
    name, value, error = case.choice(
        (
            ("url", f"{scheme}//origin.test/", httpcore.UnsupportedProtocol),
            *((name, bad, TypeError) for name in ("method", "url") for bad in (foreign, 1, None)),
            *(("headers", bad, TypeError) for bad in (1, {foreign: "a"}, [("a", foreign)], {"a": 1})),
        )
    )
    server = Server([EMPTY_ANSWER])
    arguments: dict[str, Any] = {"method": "GET", "url": URL, name: value}
    refused = raises(lambda: server.pool().request(**arguments), error)
    case.check(refused and not server.log, "a bad argument is refused", name, value=value)


@fuzzer.pattern(weight=12)
def pool_session(case: Case) -> None:
    """A pool reuses a healthy connection to the same origin, closes the rest, and keeps within its limits."""
    script = pooling.session(case)
    played, model = pooling.play(script), partial(pooling.expected, script)
    quirks.check(case, "the pool follows its model", played, model, script=script)


@fuzzer.pattern(weight=12)
def valid_response(case: Case) -> None:
    """However a response is framed and however it arrives, its parts are the same."""
    method, places = case.choice(("GET", "GET", "GET", "HEAD")), cuts(case)
    check_response(case, method, responses.response(case, method), places)


@fuzzer.pattern(weight=10)
def damaged_response(case: Case) -> None:
    """A response that is cut short or badly framed must not pass for a whole one."""
    method, places = case.choice(("GET", "GET", "GET", "HEAD")), cuts(case)
    check_response(case, method, responses.damaged(case, method), places)


@fuzzer.pattern(weight=10, raw=True)
def any_response(case: Case) -> None:
    """The reference says of any bytes whether they are a response, are none, or are left to the client."""
    check_response(case, "GET", case.data, list(case.data[-2:]))


@fuzzer.pattern(weight=0.5)
def large_response(case: Case) -> None:
    """Up to 100 KiB of an unfinished head is buffered and no more, while a body has no limit."""
    size, body = case.integer_near(64, MAX_HEAD + 9, MAX_HEAD), b"." * case.integer_near(0, 1 << 17, 1 << 16)
    unfinished = (b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\nX: " % len(body)).ljust(
        size - 3, b"x"
    ) + b"\r\n\r"
    got = responses.receive("GET", [unfinished, b"\n" + body])
    right = got is None if size > MAX_HEAD else got is not None and got.body == body
    case.check(right, "the limit on a head is exact", size=size, body_size=len(body))


@fuzzer.pattern(weight=4)
def upgrade(case: Case) -> None:
    """After 101, or success of CONNECT, the stream belongs to the caller, with every byte past the head."""
    method, status = case.choice((("GET", 101), ("CONNECT", case.integer_near(200, 299))))
    places, most, after = cuts(case), case.integer(1, 9), case.take(case.integer(0, 20))
    headers = [(b"Connection", b"upgrade"), (b"Upgrade", b"other")] if status == 101 else []
    server = Server(responses.fragments(responses.head(case, status, headers) + after, places))
    with server.pool() as pool, pool.stream(method, URL, headers=headers) as response:
        stream = response.extensions["network_stream"]
        reads = [stream.read(most, 5) for _ in range(len(after) + 1)]
        stream.write(b"hello", 6)
        right = b"".join(reads) == after and max(map(len, reads)) <= most and response.status == status
        right &= server.log[-2:] == [("read", 5), ("write", 6, b"hello")] and response.read() == b""
    case.check(
        right and not server.streams[0].open, "an upgrade hands over the stream", after=after, reads=reads
    )


@fuzzer.pattern(weight=2)
def traced(case: Case) -> None:
    """The trace extension hears each step begin, and then complete or fail."""
    secure, cut = case.boolean(), case.choice((0, 1, 9))
    answer = b"HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\n."
    steps = ["connection.connect_tcp", *["connection.start_tls"] * secure]
    steps += [
        f"http11.{verb}_{part}"
        for verb in ("send_request", "receive_response")
        for part in ("headers", "body")
    ]
    steps[len(steps) - (cut > 1) :] = ["http11.response_closed"]
    expected = [f"{step}.{stage}" for step in steps for stage in ("started", "complete")]
    if cut:
        expected[-3] = f"{steps[-2]}.failed"
    heard: list[str] = []
    pool, extensions = (
        Server([answer[: len(answer) - cut]]).pool(),
        {"trace": lambda name, _: heard.append(name)},
    )
    url = "https://origin.test/" if secure else URL
    attempt(lambda: pool.request("GET", url, extensions=extensions), httpcore.RemoteProtocolError)
    case.equal(heard, expected, "each step is traced")


def finished(coroutine: Coroutine[Any, Any, object]) -> object:
    """The result of a coroutine that never has to wait."""
    try:
        coroutine.send(None)
    except StopIteration as stop:
        return stop.value
    raise AssertionError("the coroutine waits")


@fuzzer.pattern(weight=2)
def response_body(case: Case) -> None:
    """A body can be streamed once; reading it keeps it; and `content` is there only after reading."""
    body = case.take(case.integer(0, 4))
    response, state = httpcore.Response(200, content=body or None), "fresh"
    uses = {
        "content": lambda: response.content,
        "read": response.read,
        "aread": lambda: finished(response.aread()),
        "stream": lambda: b"".join(response.iter_stream()),
    }
    for use in [case.choice(tuple(uses)) for _ in range(4)]:
        works = {"fresh": use != "content", "read": use != "stream", "streamed": False}[state]
        got = attempt(uses[use], RuntimeError)
        right = got == body if works else isinstance(got, RuntimeError)
        case.check(right, "a body is consumed once", f"{use} when {state}", got=got)
        if works and state == "fresh":
            state = "streamed" if use == "stream" else "read"


@fuzzer.pattern(weight=4)
def socks_request(case: Case) -> None:
    """A SOCKS 5 proxy is greeted, given the password and asked for the origin; or it refuses, and is left."""
    route = socks.route(case)
    seen, model = socks.exchange(route), partial(socks.expected, route)
    quirks.check(case, SEEN, seen, model, route=route)


@fuzzer.pattern(weight=8)
def http2_session(case: Case) -> None:
    """Requests share one connection within its flow control, and each gets its own answer or an error."""
    script = http2.session(case)
    case.note(script=script)
    seen, got = http2.play(script)
    case.equal(seen, [each.request for each in script.turns], SEEN, "h2")
    for turn, answer in zip(script.turns, got, strict=True):
        cause = f"{turn.fate}: {answer if isinstance(answer, str) else 'an answer'}"
        case.equal(answer, turn.outcome, "a stream gives its answer, or RemoteProtocolError", cause)


@fuzzer.pattern(weight=16)
def async_twin(case: Case) -> None:
    """The async pool is held to all that the plain one is."""
    plain = direct_request, proxied_request, socks_request, pool_session, http2_session, damaged_response
    with twin.in_place_of_plain_pools():
        case.choice((*plain, illegal_request, valid_response, upgrade, traced))(case)


@fuzzer.pattern(weight=4)
def concurrent_requests(case: Case) -> None:
    """Tasks that share a pool get their own answers, and a cancelled one takes no connection with it."""
    with asyncio.Runner(loop_factory=twin.Loop) as runner:
        runner.get_loop().run_until_complete(check_tasks(case))


async def check_tasks(case: Case) -> None:
    server, limit, cancelled_in = Server(), case.integer(1, 3), list[str]()
    server.new_stream = twin.Echo
    urls = [f"http://{case.choice('ab')}.test/{number}" for number in range(case.integer(1, 4))]
    victim, moment = case.integer(0, len(urls)), case.integer(0, 40)
    async with twin.async_pool(server, max_connections=limit) as pool:
        tasks = [asyncio.create_task(twin.fetch(pool, url, cancelled_in)) for url in urls]
        for turn in range(400):
            if turn == moment and victim < len(tasks):
                tasks[victim].cancel()
            if not all(task.done() for task in tasks):
                await asyncio.sleep(0)
        busy, cause = [each.info() for each in pool.connections if not each.is_idle()], "".join(cancelled_in)
        waiting = sum(task.cancel() for task in tasks)
        got = await asyncio.gather(*tasks, return_exceptions=True)
    case.note(urls=urls, limit=limit, victim=victim, moment=moment, got=got)
    if case.check(not busy and not waiting, "no connection stays busy", cause, busy=busy):
        due = [url[-1] if n != victim or not tasks[n].cancelled() else got[n] for n, url in enumerate(urls)]
        case.equal(got, due, "each task gets its own answer")


if __name__ == "__main__":
    fuzzer.main()
