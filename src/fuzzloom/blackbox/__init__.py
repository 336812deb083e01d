"""Fuzzing a command, steered by entropy."""
