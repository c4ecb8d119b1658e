"""The entries."""

from alembic import op
from sqlalchemy import BigInteger, Column, Double, Integer, Text, text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "entries",
        Column("seq", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
        *(Column(name, Text, nullable=False) for name in ("receipt", "principal", "scope", "kind", "status", "hash")),
        Column("at", Double, nullable=False),
        *(Column(name, Text) for name in ("tool", "ref", "action", "key")),
        Column("data", Text, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("entries_by_receipt", "entries", ["receipt"], unique=True)
    op.create_index("entries_by_scope", "entries", ["principal", "scope", "kind", "seq"])
    op.create_index("entries_by_kind", "entries", ["kind", "status", "seq"])
    for name in ("ref", "action", "key"):
        present = text(f'"{name}" IS NOT NULL')
        op.create_index(f"entries_by_{name}", "entries", [name, "seq"], sqlite_where=present, postgresql_where=present)
