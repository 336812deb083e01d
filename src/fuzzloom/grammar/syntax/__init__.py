"""The parser of specs: from text to rules, expressions and selectors."""
