"""Real parsers outside the suite, and how much of each a fuzzer reaches."""
