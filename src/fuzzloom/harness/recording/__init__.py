"""What a pattern drew: written as Python for people, and hashed so that a replay can compare it."""
