"""A neutral tree, and its builders, writer and reference parser. Only `*_ast` import a library."""
