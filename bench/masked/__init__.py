"""Whether an accepted finding hides other bugs."""
