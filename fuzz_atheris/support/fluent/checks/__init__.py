"""Holding the two parsers and the two serializers to the models in `syntax`."""
