"""Check runs: what ran, how it ended, and on exactly what content."""
