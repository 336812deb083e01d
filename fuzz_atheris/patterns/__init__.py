"""The patterns of the fuzzers that are too large for one file, by subject."""
