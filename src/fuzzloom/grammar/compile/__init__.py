"""Analyses a parsed spec and turns it into a plan: simplified rules with their ordered clauses."""
