"""Models and spellings for dateutil."""
