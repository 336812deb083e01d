"""Flags, tracing, schedule, mutator and supervisor. The only importer of Atheris."""
