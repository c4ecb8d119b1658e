"""Where the identifiers and arguments of a run came from, and when one is not what was given."""
