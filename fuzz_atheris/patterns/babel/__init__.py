"""The patterns of fuzz_babel.py, which gives their order and weights."""
