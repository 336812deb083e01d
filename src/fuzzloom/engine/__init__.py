"""Driving libFuzzer: flags, tracing, schedule, mutator and supervisor."""
