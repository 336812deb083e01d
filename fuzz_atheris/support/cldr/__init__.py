"""Builders and reference models for Babel: its locale data is used, and its algorithms are not."""
