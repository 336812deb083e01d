"""Puts this folder on the search path of the tests below it."""
