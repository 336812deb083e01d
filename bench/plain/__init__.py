"""Plain Atheris harnesses, under Atheris and under fuzzloom."""
