"""Brings a ledger of any earlier release up to this one."""

import threading
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection

from youju.errors import UnavailableError

_ONE_AT_A_TIME = threading.Lock()
"""Alembic keeps the running migration in globals."""


def upgrade(connection: Connection, name: str | None = None) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    try:
        with _ONE_AT_A_TIME:
            command.upgrade(config, "head")
    except CommandError as error:
        raise UnavailableError(
            f"A newer Youju wrote the ledger {name or connection.engine.url.database} ({error}). "
            "Upgrade Youju to open it, or set store.url to another place."
        ) from None
