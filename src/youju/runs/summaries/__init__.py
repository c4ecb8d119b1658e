"""Reads the counts and verdicts that test runners, linters and type-checkers print."""

from youju.runs.summaries.reading import plain, read_summaries
from youju.runs.summaries.summary import Summary, added, combined, names

__all__ = ["Summary", "added", "combined", "names", "plain", "read_summaries"]
