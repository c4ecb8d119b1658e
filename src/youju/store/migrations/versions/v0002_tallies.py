"""The counts behind the metrics."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, Integer, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "tallies",
        Column("width", Integer, primary_key=True),
        Column("start", BigInteger, primary_key=True),
        *(Column(name, Text, primary_key=True) for name in ("principal", "kind", "outcome")),
        Column("stopped", Boolean, primary_key=True),
        Column("bucket", Integer, primary_key=True),
        Column("number", BigInteger, nullable=False),
        Column("seconds", Double, nullable=False),
    )
