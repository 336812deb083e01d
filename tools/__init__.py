"""Upkeep of the checkout."""
