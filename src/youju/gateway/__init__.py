"""Wires the configuration to the checks."""
