"""What a run leaves behind: findings, the CSV, the plot, the report, and progress."""
