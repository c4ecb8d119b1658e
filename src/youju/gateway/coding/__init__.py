"""Wires check runs and claims to the repository, the ledger and the configuration."""
