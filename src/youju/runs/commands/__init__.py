"""Which commands of a line are checks, what they cover, and what its exit status tells of each."""

from youju.runs.commands.finding import holds_check

__all__ = ["holds_check"]
