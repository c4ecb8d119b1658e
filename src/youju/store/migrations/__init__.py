"""Brings a ledger of any earlier release up to this one."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import Connection

from youju.errors import UnavailableError


def upgrade(connection: Connection) -> None:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent).replace("%", "%%"))
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise UnavailableError(
            f"A newer Youju wrote the ledger {connection.engine.url.database} ({error}). "
            "Upgrade Youju to open it, or set store.url to another place."
        ) from None
