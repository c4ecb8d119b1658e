"""The ledger's tables as they are now. A change here needs a migration under migrations/versions/."""

from sqlalchemy import BigInteger, Column, Double, Index, Integer, MetaData, Table, Text, text

REVISION = "0001"

metadata = MetaData()

entries = Table(
    "entries",
    metadata,
    Column("seq", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("receipt", Text, nullable=False),
    Column("principal", Text, nullable=False),
    Column("scope", Text, nullable=False),
    Column("at", Double, nullable=False),
    Column("kind", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("tool", Text),
    Column("ref", Text),
    Column("hash", Text, nullable=False),
    Column("action", Text),
    Column("key", Text),
    Column("data", Text, nullable=False),
    Index("entries_by_receipt", "receipt", unique=True),
    Index("entries_by_scope", "principal", "scope", "kind", "seq"),
    Index("entries_by_kind", "kind", "status", "seq"),
    *(
        Index(f"entries_by_{name}", name, "seq", sqlite_where=present, postgresql_where=present)
        for name in ("ref", "action", "key")
        for present in [text(f'"{name}" IS NOT NULL')]
    ),
    sqlite_autoincrement=True,
)
