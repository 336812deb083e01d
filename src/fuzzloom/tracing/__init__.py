"""Rewrites the source of the code under test, with counters and operand probes. It knows no engine."""
