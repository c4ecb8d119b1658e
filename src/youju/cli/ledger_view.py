"""How `log` and `approvals` show the ledger's times, values and people."""

import getpass
import json
from datetime import UTC, datetime

from youju.text.visible import visible


def local_time(at: float) -> str:
    return f"{datetime.fromtimestamp(at, UTC).astimezone():%Y-%m-%d %H:%M:%S}"


def iso_time(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="milliseconds")


def exactly(value: object, *, indent: int | None = None) -> str:
    """JSON in which nothing is invisible, since a person decides by what it shows."""
    lines = json.dumps(value, ensure_ascii=False, indent=indent).split("\n")
    return "\n".join(map(visible, lines))


def person() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):  # a container's user may have no name
        return "terminal"


def shortened(text: str, width: int) -> str:
    return text if len(text) <= width else f"{text[: width - 3]}..."
