"""Getting past conditions, by putting what the target compared with back into the input."""
