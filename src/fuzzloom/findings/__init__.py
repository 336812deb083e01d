"""Signatures, the folder format, known findings, replay and shrinking."""
