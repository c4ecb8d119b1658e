"""Finds instructions hidden in outside text, and cuts them out."""
