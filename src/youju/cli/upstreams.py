"""The servers that a verb is to reach: one named on the command line, or those in the config."""

import os
import re
import shutil
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Option

from youju.errors import ConfigError, InputError

if TYPE_CHECKING:
    from youju.config.upstreams import UpstreamConfig
    from youju.gateway.core import Gateway

Url = Annotated[str | None, Option("--url", metavar="URL", help="A remote server, in place of COMMAND.")]
Transport = Annotated[
    Literal["http", "sse"] | None, Option(case_sensitive=False, help="With --url. Default: both are tried.")
]
Header = Annotated[list[str] | None, Option(metavar="NAME:VALUE", help="With --url. Repeatable.")]
HeaderFromEnv = Annotated[
    list[str] | None, Option(metavar="NAME:VARIABLE", help="A header whose value is secret. Repeatable.")
]

_LAUNCHERS = re.compile(
    r"(npx|npm|pnpm|bunx?|deno|node|tsx|uvx?|pipx|python[\d.]*|py|env|cmd|c|run|exec|dlx|tool)", re.I
)
_BEHIND = "YOUJU_BEHIND_PROXY"
_GENERIC = ("server", "index", "main", "__main__", "app", "cli", "dist", "build", "src", "bin")


def named_upstream(
    command: list[str] | None,
    name: str | None,
    url: Url,
    transport: Transport,
    header: Header,
    header_from_env: HeaderFromEnv,
) -> dict[str, "UpstreamConfig"] | None:
    if url and (command or not re.match(r"https?://", url, re.I)):
        raise InputError("--url takes an address that starts with http:// or https://, in place of COMMAND.")
    if (transport or header or header_from_env) and not url:
        raise InputError("--transport, --header and --header-from-env go with --url. Add it, or leave them out.")
    command, headers = [url] if url else command, _headers(header or [], header_from_env or [])
    return {name or _name_of(command): _upstream(command, transport, headers)} if command else None


def _headers(written: list[str], from_env: list[str]) -> dict[str, str]:
    headers = dict(map(_header, written))
    for name, variable in map(_header, from_env):
        if variable not in os.environ:
            raise InputError(f"The environment variable for the header {name} is not set. Set it, under `env`.")
        headers[name] = os.environ[variable].strip()
    for name in (name for name, value in headers.items() if not (value.isascii() and value.isprintable())):
        raise InputError(f"The header {name} has a line break or a character that HTTP cannot carry. Retype it.")
    return headers


def _header(text: str) -> tuple[str, str]:
    if not (found := re.fullmatch(r"([\w!#$%&'*+.^`|~-]+):(.*)", text, re.ASCII | re.DOTALL)):
        raise InputError("A header is written as its name, a colon, and its value or variable.")
    return found[1], found[2].strip()


def _upstream(command: list[str], transport: str | None, headers: dict[str, str]) -> "UpstreamConfig":
    from youju.config.upstreams import UpstreamConfig

    if re.match(r"https?://", command[0], re.I) and len(command) == 1:
        return UpstreamConfig(url=command[0], type=transport, headers=headers)
    if not shutil.which(command[0]):
        raise InputError(f"Cannot run {command[0]!r}: there is no such program. Check its name, or give its full path.")
    return UpstreamConfig(command=command[0], args=tuple(command[1:]), env=dict(os.environ))


def configured_upstreams(gateway: "Gateway") -> dict[str, "UpstreamConfig"]:
    if all(upstream.disabled for upstream in gateway.config.upstreams.values()):
        raise ConfigError(
            "There is no server to stand in front of. Run `youju proxy -- COMMAND`, or list servers under `upstreams` "
            f"in {Path(gateway.config_dir, 'config.yaml')}."
        )
    if os.environ.get(_BEHIND) == (folder := str(gateway.config_dir.resolve())):
        raise ConfigError("One of the `upstreams` is this same proxy, which would start itself without end. Remove it.")
    return {
        name: upstream.model_copy(update={"env": upstream.env | {_BEHIND: folder}})
        for name, upstream in gateway.config.upstreams.items()
    }


def _name_of(command: list[str]) -> str:
    """`npx -y @scope/server-x@1.2 /data` is server-x, and `python weather/server.py` is weather."""
    if url := re.match(r"https?://(?:[^/@]*@)?([^/?#]+)", command[0], re.I):
        return url[1]
    for word in command:
        path = PurePath(re.sub(r"(?<=\w)(@|==)[^/\\]*$", "", word))
        if not word.startswith("-") and "=" not in path.name and not _LAUNCHERS.fullmatch(path.stem):
            return next((part for part in (path.stem, *reversed(path.parent.parts)) if part not in _GENERIC), path.stem)
    return "server"
