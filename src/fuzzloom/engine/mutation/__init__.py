"""Choosing the next pattern and parent, and making the next input."""
