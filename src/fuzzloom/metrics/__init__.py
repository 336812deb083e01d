"""The state that all fuzzers share, and the JSON report."""
