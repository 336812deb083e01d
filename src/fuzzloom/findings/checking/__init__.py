"""Running stored findings again: triage, replay and shrinking."""
