"""The command line. Each verb is a file under verbs/, and imports what is heavy only when it runs."""

from youju.cli.app import main

__all__ = ["main"]
