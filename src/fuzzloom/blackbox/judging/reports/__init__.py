"""What runtimes and sanitizers print about a failure, each format in a module of its own."""
