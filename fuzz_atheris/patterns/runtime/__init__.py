"""The patterns of fuzz_runtime.py, which gives their order and weights."""
