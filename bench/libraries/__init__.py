"""`fuzzloom init` on libraries that nobody wrote a harness for."""
