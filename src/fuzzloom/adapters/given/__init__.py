"""A file of Hypothesis tests, each seen as a pattern."""
