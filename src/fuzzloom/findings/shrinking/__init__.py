"""Making a finding as simple as it can be while it keeps its signature."""
