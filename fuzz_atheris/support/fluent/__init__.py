"""Fluent for the fuzzers. `tree`, `builders`, `writer`, `reference` and `compare` import neither library."""
