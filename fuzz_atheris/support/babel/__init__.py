"""What is particular to Babel's API: its calls, parsers, rule compilers and `Format`."""
