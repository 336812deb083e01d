"""Netpbm files: the reference codec, builders, and the decoders under test."""
