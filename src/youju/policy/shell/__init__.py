"""Allows a command line only if all that it runs is listed, and it writes nowhere but in the listed folders."""

from youju.policy.shell.check import check_argv, check_shell

__all__ = ["check_argv", "check_shell"]
