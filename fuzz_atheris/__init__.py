"""The fuzzers for real libraries, one a file."""
