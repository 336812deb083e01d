"""The bridge from Fluent calls to Python: drawn functions, a model of the registry, and odd values."""
