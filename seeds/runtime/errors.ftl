missing = { absent } { -absent } { missing.absent } { ABSENT() }
failing = { FAIL() } { FAIL(1) } { DATETIME("soon") }
circle = again { circle }
not an entry
