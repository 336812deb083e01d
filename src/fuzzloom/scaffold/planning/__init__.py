"""Trying calls and laws in the sandbox, to learn which of them belong in the harness."""
