"""Running what is no plain function: machines and coroutines."""
