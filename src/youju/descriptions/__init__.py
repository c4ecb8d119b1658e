"""Finds what in tools' descriptions would mislead a model."""
