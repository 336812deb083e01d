"""The folder format, known findings, replay and shrinking."""
