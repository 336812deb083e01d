"""What harnesses share: input builders, reference models and comparisons."""
