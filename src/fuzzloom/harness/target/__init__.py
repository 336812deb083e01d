"""The code under test: its packages, its source, and the places in it where exceptions arise."""
