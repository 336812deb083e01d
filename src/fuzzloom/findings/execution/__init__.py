"""Running inputs away from the fuzzing process, to see how they end."""
