"""Finds secrets and personal numbers in text, and masks them."""
