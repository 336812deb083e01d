"""Findings: what identifies them, how they are stored, accepted, replayed and shrunk."""
