"""Values from Hypothesis strategies, whose every choice is read from the input and so has a span."""
