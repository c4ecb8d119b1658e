"""Entities from a registry file, or from a search tool's answer."""

from youju.entities.registry.files import read_registry
from youju.entities.registry.json_records import entities_in

__all__ = ["entities_in", "read_registry"]
