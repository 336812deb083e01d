"""Running many fuzzers."""
