"""Values drawn from an input's bytes."""
