"""Running one input: through a command, or through a function in a reused worker."""
