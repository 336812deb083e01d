"""What a campaign leaves for people and for CI: the HTML page, JUnit XML and a Markdown summary."""
