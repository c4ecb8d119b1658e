"""A database's URL, and what may be shown of it. Importing SQLAlchemy would cost more than a cached check."""

import re
from dataclasses import dataclass, field
from typing import Literal
from urllib.parse import parse_qsl, quote, unquote

from youju.errors import UnavailableError

Kind = Literal["postgresql", "mysql", "sqlite"]

_KINDS: dict[str, Kind] = {
    "postgresql": "postgresql",
    "postgres": "postgresql",
    "mysql": "mysql",
    "mariadb": "mysql",
    "sqlite": "sqlite",
}
# The password runs to the last @ that a host follows, since people seldom encode the @, / or # in theirs.
_SERVER = re.compile(
    r"(?:(?P<user>[^:/?]*)(?::(?P<password>.*))?@)?"
    r"(?P<host>\[[0-9a-fA-F:.]+\]|[\w.-]*)(?::(?P<port>\d{1,5}))?(?:/(?P<database>[^?@]*))?(?:\?(?P<options>[^@]*))?"
)


@dataclass(frozen=True)
class Address:
    kind: Kind
    database: str
    """For SQLite, the file."""
    host: str = ""
    port: int | None = None
    user: str = ""
    password: str = field(default="", repr=False)
    options: dict[str, str] = field(default_factory=dict, repr=False)

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.kind}://{host}{f':{self.port}' if self.port else ''}/{self.database}"

    @property
    def identity(self) -> tuple[object, ...]:
        """All that decides which rows are seen. A change of password does not."""
        return str(self), self.user, sorted(item for item in self.options.items() if not _is_secret(item[0]))

    def without_secrets(self, message: str) -> str:
        secrets = [self.password, *(value for key, value in self.options.items() if _is_secret(key))]
        for secret in sorted(filter(None, secrets), key=len, reverse=True):
            message = message.replace(secret, "***").replace(quote(secret, safe=""), "***")
        return message


def parse_address(url: str) -> Address:
    """A driver named in the URL is passed over: the read-only mode and the timeout are set through Youju's own."""
    scheme, separator, rest = url.strip().partition("://")
    kind = _KINDS.get(scheme.partition("+")[0].lower()) if separator else None
    if kind is None:
        raise UnavailableError("its `url` should start with postgresql://, mysql://, mariadb:// or sqlite:///.")
    if kind == "sqlite":
        if not rest.startswith("/") or rest in ("/", "/:memory:"):
            raise UnavailableError("its `url` names no file. Write the path after sqlite:///.")
        return Address(kind, rest[1:])
    if not (found := _SERVER.fullmatch(rest)):
        raise UnavailableError(f"its `url` cannot be read. Write it as {kind}://USER:PASSWORD@HOST:PORT/DATABASE.")
    user, password, database = (unquote(found[part] or "") for part in ("user", "password", "database"))
    port = int(found["port"]) if found["port"] else None
    return Address(kind, database, found["host"].strip("[]"), port, user, password, dict(parse_qsl(found["options"])))


def _is_secret(option: str) -> bool:
    return "pass" in option.lower()
