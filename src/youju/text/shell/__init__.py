"""Reads a bash command line into its simple commands. Nothing is run or expanded."""

from youju.text.shell.commands import Assignment, Command, Redirection, UnreadableCommandError, Word
from youju.text.shell.reader import MAX_LENGTH, MAX_NESTING, read_commands

__all__ = [
    "MAX_LENGTH",
    "MAX_NESTING",
    "Assignment",
    "Command",
    "Redirection",
    "UnreadableCommandError",
    "Word",
    "read_commands",
]
