"""What a package says of itself: its names, types and examples. None of its functions is called here."""
