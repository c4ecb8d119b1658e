"""Readers that turn a saved run, in any supported format, into events."""

from youju.traces.readers.files import read_trace, read_traces
from youju.traces.readers.formats import FORMATS
from youju.traces.readers.tools import read_tools

__all__ = ["FORMATS", "read_tools", "read_trace", "read_traces"]
