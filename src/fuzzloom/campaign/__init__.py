"""Sharing time among fuzzers."""
