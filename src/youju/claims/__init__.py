"""Holds the claims of a closing report to the recorded evidence."""
