"""Readers-writer locks: scripts for threads, a record of playing them, and a model that judges it."""
