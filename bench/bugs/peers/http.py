import httpcore

from bench.bugs.peers.arguments import document, integer
from bench.bugs.peers.entries import Entry
from fuzz_atheris import fuzz_http
from fuzz_atheris.support.http import responses

ENTRIES = [
    Entry([document("http/url*")], fuzz_http.check_url, [httpcore.URL], (ValueError, TypeError)),
    Entry(
        [integer(0, 255), document("http/chunked", "http/sized", "http/until-closed", binary=True)],
        lambda case, cut, data: fuzz_http.check_response(case, "GET", data, [cut]),
        [lambda cut, data: responses.receive("GET", responses.fragments(data, [cut]))],
    ),
]
