"""Formatting Fluent messages: programs to format, reference resolvers, and bundles that are held to them."""
