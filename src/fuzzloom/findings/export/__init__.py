"""Writing a finding as a pytest file."""
