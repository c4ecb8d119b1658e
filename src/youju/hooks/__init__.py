"""The door for coding agents: their hooks call it. Importing this package must cost nothing."""

PATIENCE = 5.0
"""Seconds that a hook waits for an index or a model, while the agent waits for the hook."""
