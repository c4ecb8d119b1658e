"""What a run has tried, done and established so far."""
