"""A project's harnesses and their files: discovery, corpus upkeep, coverage, builds and pytest items."""
