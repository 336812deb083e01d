"""A mock server for httpcore, and models of what a client must send to it and make of its answers."""
