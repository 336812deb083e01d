"""Bugs found per CPU second, beside plain Atheris and Hypothesis. `python -m bench.bugs --help`."""
