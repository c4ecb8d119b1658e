"""Holds what an agent says against the calls that failed, found nothing or did only a part."""
