"""The source and the seeds of a harness, from a plan."""
