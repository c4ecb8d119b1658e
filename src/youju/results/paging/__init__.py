"""Turns a long result into a computed summary and pages, which together are the whole."""
