"""Builders of values from types. What each byte means to them is a stored format."""
