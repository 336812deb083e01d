"""A child process under limits of time and memory."""
