"""What a test is, and running one input."""
