"""Driving libFuzzer. The only importer of Atheris."""
