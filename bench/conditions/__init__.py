"""Everyday conditions of Python, and whether a fuzzer gets past them with no seed."""
