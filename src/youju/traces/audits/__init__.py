"""Checks that only some formats allow: a ledger's approvals and retries, and a coding agent's claims."""
