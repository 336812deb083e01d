import socket

import httpcore
import pytest
from h11 import _headers, _readers, _receivebuffer, _writers
from httpcore import _models
from httpcore._async import connection_pool as async_pool
from httpcore._sync import http11, http_proxy, socks_proxy
from httpcore._trace import Trace

from fuzz_atheris.support.http import reference
from tests.suite.planting import Fault, fuzzer, new_failures

Pool, Connection, HTTP11 = httpcore.ConnectionPool, httpcore.HTTPConnection, httpcore.HTTP11Connection
Tunnel, URL = http_proxy.TunnelHTTPConnection, httpcore.URL
PARTS, SENT, POOL = (
    "a URL has its parts",
    "the server sees the request that was made",
    "the pool follows its model",
)
HTTP2, Async11 = httpcore.HTTP2Connection, httpcore.AsyncHTTP11Connection
STREAM = "a stream gives its answer, or RemoteProtocolError"

FAULTS = [
    Fault(socks_proxy._init_socks5_connection, "(host, port)", "(host, 80)", SENT, "socks_request"),
    Fault(HTTP2._send_stream_data, "data[chunk_size:]", "b''", SENT, "http2_session"),
    Fault(HTTP2._receive_stream_event, "RemoteProtocolError", "LocalProtocolError", STREAM, "http2_session"),
    Fault(HTTP2._receive_response, 'not k.startswith(b":")', "False", STREAM, "http2_session"),
    Fault(Async11._send_request_headers, '"write"', '"read"', SENT, "async_twin"),
    Fault(
        Async11.handle_async_request,
        "except BaseException",
        "except Exception",
        "no connection stays busy",
        "concurrent_requests",
    ),
    Fault(
        async_pool.PoolByteStream.__aiter__,
        "yield part",
        "yield b'0'",
        "each task gets its own answer",
        "concurrent_requests",
    ),
    Fault(
        _models.include_request_headers,
        "len(content)",
        "len(content) + 1",
        "LocalProtocolError",
        "direct_request",
    ),
    Fault(URL.origin.fget, 'b"wss": 443', 'b"wss": 80', PARTS, "built_url"),
    Fault(URL.__init__, "parsed.hostname", "parsed.netloc", PARTS, "built_url"),
    Fault(URL.__init__, 'b"?" + parsed.query', "parsed.query", PARTS, "any_url"),
    Fault(_models.enforce_bytes, "raise TypeError(", "return b'/' or (", "text must be ASCII", "any_url"),
    Fault(URL.__init__, 'enforce_bytes(url, name="url")', 'b"/"', "bytes need not be ASCII", "any_url"),
    Fault(URL.__init__, "parsed.port", "int('x')", "a URL is refused just if urlsplit refuses it", "any_url"),
    Fault(httpcore.Origin.__eq__, "other.port", "self.port", "equal means equal in each part", "equality"),
    Fault(_models.include_request_headers, "k.lower()", "k", SENT, "direct_request"),
    Fault(_models.include_request_headers, "content is not None", "content", SENT, "direct_request"),
    Fault(Connection._connect, "retries_left <= 0", "retries_left < 0", SENT, "direct_request"),
    Fault(Connection._connect, ', b"wss"', ",", SENT, "direct_request"),
    Fault(HTTP11._send_request_body, '"write"', '"read"', SENT, "direct_request"),
    Fault(http_proxy.merge_headers, "key.lower() not in", "key not in", SENT, "proxied_request"),
    Fault(Tunnel.handle_request, "> 299", "> 300", SENT, "proxied_request"),
    Fault(
        _headers.normalize_and_validate,
        "not _parsed",
        "0",
        "just the illegal requests are refused",
        "illegal_request",
    ),
    Fault(
        HTTP11._send_request_body,
        "self._send_event(h11.EndOfMessage(), timeout=timeout)",
        "pass",
        "a wrong length is refused",
        "wrong_length",
    ),
    Fault(Pool.handle_request, '"wss")', '"wss", "socks5")', "a bad argument is refused", "bad_argument"),
    Fault(Pool._assign_requests_to_connections, "< self._max_c", "<= self._max_c", POOL, "pool_session"),
    Fault(Pool._assign_requests_to_connections, "> self._max_k", ">= self._max_k", POOL, "pool_session"),
    Fault(HTTP11.has_expired, "now > self", "now >= self", POOL, "pool_session"),
    Fault(HTTP11.handle_request, "self._expire_at = None", "pass", POOL, "pool_session"),
    Fault(
        HTTP11._receive_response_headers, ".raw_items()", "", "a response is read as sent", "valid_response"
    ),
    Fault(
        HTTP11._receive_response_headers, "== 101", "> 100", "a response is read as sent", "valid_response"
    ),
    Fault(
        _readers.ContentLengthReader.read_eof,
        "raise",
        "return EndOfMessage() or",
        "an invalid response is refused",
        "damaged_response",
    ),
    Fault(
        _receivebuffer.ReceiveBuffer.maybe_extract_lines,
        "- 2)",
        "- 0)",
        "where reads end changes nothing",
        "damaged_response",
    ),
    Fault(
        _readers.maybe_read_from_SEND_RESPONSE_server,
        'b"" if matches["reason"] is None',
        'None if matches["reason"] is None',
        "a response has parts of the documented types",
        "valid_response",
    ),
    Fault(HTTP11.__init__, "EVENT_SIZE", "EVENT_SIZE + 1", "the limit on a head is exact", "large_response"),
    Fault(HTTP11.handle_request, "< 300", "< 299", "an upgrade hands over the stream", "upgrade"),
    Fault(
        http11.HTTP11UpgradeStream.read, "[max_bytes:]", "[:0]", "an upgrade hands over the stream", "upgrade"
    ),
    Fault(Trace.__exit__, "exc_value is None", "True", "each step is traced", "traced"),
    Fault(httpcore.Response.iter_stream, "= True", "= False", "a body is consumed once", "response_body"),
]


@pytest.mark.parametrize("fault", FAULTS)
def test_a_planted_fault_is_found(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "http", runs=1000)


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
    Fault(
        _writers.ContentLengthWriter.send_data,
        "if self._length < 0:",
        "if self._length < -1:",
        "a wrong length is refused",
        "wrong_length",
    ),
]


@pytest.mark.parametrize("fault", BESIDE_KNOWN_BUGS)
def test_a_known_bug_excuses_no_other_answer(monkeypatch, fault):
    assert fault.is_found(monkeypatch, "http", runs=200)
