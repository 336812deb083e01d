"""Fluent for the fuzzers. `tree`, `writer`, `builders` and `compare` import neither library."""
