"""httpcore: an IPv6 address loses its brackets."""

import httpcore

written = bytes(httpcore.URL("http://[2001:db8::1]:8080/"))
assert written == b"http://[2001:db8::1]:8080/", written
