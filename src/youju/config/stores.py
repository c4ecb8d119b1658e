"""The addresses of the servers that hold the ledger and the cache. No message here quotes one: it has a password."""

import re

SQLITE = "sqlite:///"
POSTGRES = ("postgresql://", "postgres://", "postgresql+psycopg://")
REDIS = ("redis://", "rediss://", "unix://")

_HOST = r"(?:\[[\w:.%]+\]|[\w.%-]*)(?::\d{1,5})?"
_URL = re.compile(
    rf"(?P<scheme>[a-z+]+://)(?:[^\s@/?#]*@)?(?P<place>{_HOST}(?:,{_HOST})*(?:/[^\s@?#]*)?)(?:\?[^\s@#]*)?"
)


def address_mistake(url: str) -> str | None:
    if _URL.fullmatch(url):
        return None
    return (
        "the address should read SCHEME://USER:PASSWORD@HOST:PORT/DATABASE. "
        "In a password, write @ / ? # % and a space as %40 %2F %3F %23 %25 and %20"
    )


def server_name(url: str) -> str:
    """The address without its user, password and options."""
    parts = _URL.fullmatch(url)
    return parts["scheme"] + parts["place"] if parts else "at an address that cannot be read"
