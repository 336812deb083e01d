"""Writing a first harness for a package."""
