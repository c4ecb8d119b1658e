"""Measures the trace detector on labelled runs."""
