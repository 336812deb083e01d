"""Makes nodes from a plan: at random, to a given size, or from a given value."""
