"""Decides whether a tool call may run, by parsing its arguments."""
