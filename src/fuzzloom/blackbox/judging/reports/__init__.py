"""What runtimes print about a failure, each format in a module of its own."""
