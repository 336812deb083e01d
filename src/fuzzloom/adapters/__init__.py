"""Files that were not written for fuzzloom, seen as patterns."""
