"""Sources that are asked over HTTP at the time of each check."""

from youju.sources.api.source import ApiSource, Records

__all__ = ["ApiSource", "Records"]
