"""ftllexengine's format cache: a model, and sessions that follow a real one."""
