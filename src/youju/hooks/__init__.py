"""The door for coding agents: their hooks call it. Importing this package must cost nothing."""
