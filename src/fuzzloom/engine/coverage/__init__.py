"""What libFuzzer learns of the target."""
