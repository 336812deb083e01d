"""Checks and compiles a spec's Python expressions, so that an untrusted spec is only data."""
