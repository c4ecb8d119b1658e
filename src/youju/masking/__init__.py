"""Find and mask secrets and, on request, personal numbers."""

from youju.masking.found import Sensitive
from youju.masking.masks import find_sensitive, mask, masked
from youju.masking.parsed import mask_json

__all__ = ["Sensitive", "find_sensitive", "mask", "mask_json", "masked"]
