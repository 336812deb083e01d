"""Fluent, as ftllexengine, fluent.syntax and fluent.runtime implement it."""
