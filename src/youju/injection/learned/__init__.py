"""The scanner's learned stage, which finds a plain request in the wrong place."""

from youju.injection.learned.finder import find_requests

__all__ = ["find_requests"]
