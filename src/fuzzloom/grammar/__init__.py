"""The `.fan` grammar compiler."""
