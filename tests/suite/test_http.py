import socket

import httpcore
import pytest
from h11 import _headers, _readers, _receivebuffer, _writers
from httpcore import _models
from httpcore._sync import http11, http_proxy
from httpcore._trace import Trace

from fuzz_atheris.support.http import reference
from tests.suite.planting import finds, fuzzer, new_failures, plant

Pool, Connection, HTTP11 = httpcore.ConnectionPool, httpcore.HTTPConnection, httpcore.HTTP11Connection
Tunnel, URL = http_proxy.TunnelHTTPConnection, httpcore.URL
PARTS, SENT, POOL = (
    "a URL has its parts",
    "the server sees the request that was made",
    "the pool follows its model",
)

FAULTS = [
    (
        "direct_request",
        "LocalProtocolError",
        _models.include_request_headers,
        "len(content)",
        "len(content) + 1",
    ),
    ("built_url", PARTS, URL.origin.fget, 'b"wss": 443', 'b"wss": 80'),
    ("built_url", PARTS, URL.__init__, "parsed.hostname", "parsed.netloc"),
    ("any_url", PARTS, URL.__init__, 'b"?" + parsed.query', "parsed.query"),
    ("any_url", "text must be ASCII", _models.enforce_bytes, "raise TypeError(", "return b'/' or ("),
    ("any_url", "bytes need not be ASCII", URL.__init__, 'enforce_bytes(url, name="url")', 'b"/"'),
    ("any_url", "a URL is refused just if urlsplit refuses it", URL.__init__, "parsed.port", "int('x')"),
    ("equality", "equal means equal in each part", httpcore.Origin.__eq__, "other.port", "self.port"),
    ("direct_request", SENT, _models.include_request_headers, "k.lower()", "k"),
    ("direct_request", SENT, _models.include_request_headers, "content is not None", "content"),
    ("direct_request", SENT, Connection._connect, "retries_left <= 0", "retries_left < 0"),
    ("direct_request", SENT, Connection._connect, ', b"wss"', ","),
    ("direct_request", SENT, HTTP11._send_request_body, '"write"', '"read"'),
    ("proxied_request", SENT, http_proxy.merge_headers, "key.lower() not in", "key not in"),
    ("proxied_request", SENT, Tunnel.handle_request, "> 299", "> 300"),
    (
        "illegal_request",
        "just the illegal requests are refused",
        _headers.normalize_and_validate,
        "not _parsed",
        "0",
    ),
    (
        "wrong_length",
        "a wrong length is refused",
        HTTP11._send_request_body,
        "self._send_event(h11.EndOfMessage(), timeout=timeout)",
        "pass",
    ),
    ("bad_argument", "a bad argument is refused", Pool.handle_request, '"wss")', '"wss", "socks5")'),
    ("pool_session", POOL, Pool._assign_requests_to_connections, "< self._max_c", "<= self._max_c"),
    ("pool_session", POOL, Pool._assign_requests_to_connections, "> self._max_k", ">= self._max_k"),
    ("pool_session", POOL, HTTP11.has_expired, "now > self", "now >= self"),
    ("pool_session", POOL, HTTP11.handle_request, "self._expire_at = None", "pass"),
    ("valid_response", "a response is read as sent", HTTP11._receive_response_headers, ".raw_items()", ""),
    ("valid_response", "a response is read as sent", HTTP11._receive_response_headers, "== 101", "> 100"),
    (
        "damaged_response",
        "an invalid response is refused",
        _readers.ContentLengthReader.read_eof,
        "raise",
        "return EndOfMessage() or",
    ),
    (
        "damaged_response",
        "where reads end changes nothing",
        _receivebuffer.ReceiveBuffer.maybe_extract_lines,
        "- 2)",
        "- 0)",
    ),
    (
        "valid_response",
        "a response has parts of the documented types",
        _readers.maybe_read_from_SEND_RESPONSE_server,
        'b"" if matches["reason"] is None',
        'None if matches["reason"] is None',
    ),
    ("large_response", "the limit on a head is exact", HTTP11.__init__, "EVENT_SIZE", "EVENT_SIZE + 1"),
    ("upgrade", "an upgrade hands over the stream", HTTP11.handle_request, "< 300", "< 299"),
    ("upgrade", "an upgrade hands over the stream", http11.HTTP11UpgradeStream.read, "[max_bytes:]", "[:0]"),
    ("traced", "each step is traced", Trace.__exit__, "exc_value is None", "True"),
    ("response_body", "a body is consumed once", httpcore.Response.iter_stream, "= True", "= False"),
]


@pytest.mark.parametrize(("pattern", "invariant", "function", "old", "new"), FAULTS)
def test_a_planted_fault_is_found(monkeypatch, pattern, invariant, function, old, new):
    plant(monkeypatch, function, old, new)
    assert finds("http", invariant, pattern, runs=1000)


def test_no_pattern_makes_a_socket(monkeypatch):
    fuzzer("http")
    made = []
    for name in "socket", "create_connection", "getaddrinfo":
        monkeypatch.setattr(socket, name, lambda *args, **options: made.append(args))
    assert list(new_failures("http", runs=10)) == []
    assert made == []


def test_the_reference_reads_a_chunked_response():
    head = b"HTTP/1.1 103 \r\n\r\nHTTP/1.1 200 OK\r\nTransfer-Encoding:  Chunked\r\n\r\n"
    message = reference.read("GET", head + b"A;x\r\n0123456789\r\n0\r\nSum: 1\r\n\r\n")
    assert message == (b"HTTP/1.1", 200, b"OK", ((b"Transfer-Encoding", b"chunked"),), b"0123456789", True)


@pytest.mark.parametrize(
    ("rest", "error"),
    [
        (b"Content-Length: 2\r\n\r\na", reference.InvalidError),
        (b"Content-Length: +1\r\n\r\na", reference.InvalidError),
        (b"Content-Length: 1\r\nContent-Length: 2\r\n\r\nab", reference.InvalidError),
        (b"Name : value\r\n\r\n", reference.InvalidError),
        (b"Name: folded\r\n value\r\n\r\n", reference.UnspecifiedError),
        (b"\n", reference.UnspecifiedError),
    ],
)
def test_the_reference_tells_invalid_from_unspecified(rest, error):
    with pytest.raises(error):
        reference.read("GET", b"HTTP/1.1 200 OK\r\n" + rest)


# Each fault changes only an answer that a known bug already gets wrong.
BESIDE_KNOWN_BUGS = [
    (
        "wrong_length",
        "a wrong length is refused",
        _writers.ContentLengthWriter.send_data,
        "if self._length < 0:",
        "if self._length < -1:",
    ),
]


@pytest.mark.parametrize(("pattern", "invariant", "function", "old", "new"), BESIDE_KNOWN_BUGS)
def test_a_known_bug_excuses_no_other_answer(monkeypatch, pattern, invariant, function, old, new):
    plant(monkeypatch, function, old, new)
    assert finds("http", invariant, pattern, runs=200)
