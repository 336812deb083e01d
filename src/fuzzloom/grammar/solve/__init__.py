"""Repairs a generated tree until it satisfies every clause."""
