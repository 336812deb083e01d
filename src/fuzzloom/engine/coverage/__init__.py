"""What libFuzzer learns of the target: its coverage, and the words that it looks for."""
