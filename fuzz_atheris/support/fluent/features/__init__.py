"""What a bundle does besides resolving: loading, queries, fallbacks and formatting options."""
