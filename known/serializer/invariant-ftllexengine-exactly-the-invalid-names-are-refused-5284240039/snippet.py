"""ftllexengine: is_valid_identifier accepts a name that ends in a newline."""

from ftllexengine.core.identifier_validation import is_valid_identifier

assert not is_valid_identifier("a\n")
