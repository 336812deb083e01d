"""Naming a hang or a crash, and telling whether two failures are one bug."""
