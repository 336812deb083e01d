"""Each fuzzer beside plain Atheris on the same patterns: lines reached, and who takes the time."""
