"""Splitting of a statement into the claims that can be checked one by one."""

from youju.facts.splitting.parts import Part, Sentence
from youju.facts.splitting.statement import split_statement

__all__ = ["Part", "Sentence", "split_statement"]
