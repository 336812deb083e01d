"""The typed report, and its console, HTML, JUnit and Markdown forms."""
