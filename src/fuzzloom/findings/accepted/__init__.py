"""Accepted findings, and what they excuse."""
