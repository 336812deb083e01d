"""The parent process: it watches the worker, restarts it, and writes the report."""
