"""Counts and times the checks, for `/metrics`, `youju log --stats` and OpenTelemetry. No user's text enters."""
