"""What the mutator keeps for each pattern."""
