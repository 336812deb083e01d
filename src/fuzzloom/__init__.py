"""A kit for coverage-guided Atheris fuzzers. Harnesses import it through `fuzz_common`."""
