"""httpcore's known departures. The models can imitate each, so that one never covers for another fault."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from itertools import zip_longest

from fuzz_atheris.support.http.server import Event
from fuzz_common import Case, Quirks, explain


class Quirk(StrEnum):
    PARAMETERS = "the parameters of the last path segment are dropped"
    EMPTY_QUERY = "an empty query is dropped"
    PORT_ZERO = "port 0 becomes the default port"
    BRACKETS = "an IPv6 address loses its brackets"
    PROXY_OPTIONS = "connection options are ignored behind a proxy"
    PROXY_SNI = "sni_hostname goes to the proxy, not the origin"
    CONNECT_TARGET = "the target extension replaces the target of CONNECT"
    PLAIN_TUNNEL = "TLS is started in a ws tunnel"
    BUSY_AS_IDLE = "busy connections count towards the keep-alive limit"
    SOCKS_TIMEOUT = "timeouts do not apply to the SOCKS handshake"
    SOCKS_PLAIN = "a wss request is sent without TLS behind a SOCKS proxy"
    SOCKS_OPEN = "a refused SOCKS connection is left open"


Model = Callable[[Quirks], Sequence[Event]]


def check(case: Case, invariant: str, actual: Sequence[Event], model: Model, **evidence: object) -> None:
    """The cause is a quirk that gives exactly `actual`; failing that, the kind of event that differs."""
    cause = explain(actual, model, otherwise="")
    if cause is not None:
        cause = cause or _first_difference(actual, model(Quirks(every=True)))
        evidence = {"expected": _lines(model(Quirks())), "actual": _lines(actual), **evidence}
    case.check(cause is None, invariant, cause, **evidence)


def _first_difference(actual: Sequence[Event], expected: Sequence[Event]) -> str:
    return next(
        str((due or seen)[0]) for seen, due in zip_longest(actual, expected, fillvalue=()) if seen != due
    )


def _lines(events: Sequence[Event]) -> str:
    return "".join(f"{event}\n" for event in events)
