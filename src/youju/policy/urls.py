"""Keeps a URL on its allowed hosts. Only spellings that every URL parser reads alike pass; nothing is looked up."""

import ipaddress
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

from youju.config.policy import UrlRule
from youju.policy.objection import Objection

MAX_URL_LENGTH = 32_768
_MAX_HOST_LENGTH = 253
_DEFAULT_PORTS = {"http": 80, "https": 443}

_DISPUTED = re.compile(r"[\s\\\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_START = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*+):(?://([^/?#]*+))?")
_AUTHORITY = re.compile(r"(\[[0-9A-Fa-f:.]++\]|[^:\[\]]++)(?::([0-9]{1,5}))?")
_LABEL = re.compile(r"[a-z0-9_-]{1,63}")
_NUMBER = re.compile(r"[0-9]+|0x[0-9a-f]*")


@dataclass(frozen=True)
class _Site:
    host: str
    """In ASCII and lower case, without a trailing dot."""
    port: int | None
    subdomains: bool = False

    def covers(self, other: "_Site", default_port: int) -> bool:
        same_host = other.host.endswith(f".{self.host}") if self.subdomains else other.host == self.host
        return same_host and (other.port or default_port) == (self.port or default_port)


def check_url(text: str, rule: UrlRule) -> Objection | None:
    way_forward = f"Use a plain http or https URL on {', '.join(rule.hosts)}."
    if len(text) > MAX_URL_LENGTH:
        return Objection("url.unclear", f"The URL is longer than {MAX_URL_LENGTH:,} characters.", way_forward)
    if disputed := _DISPUTED.search(text):
        reason = f"The URL holds {disputed[0]!r}, which URL parsers read in different ways."
        return Objection("url.unclear", reason, "Remove that character or percent-encode it.")
    start = _START.match(text)
    if not start or start[1].lower() not in _DEFAULT_PORTS:
        return Objection("url.scheme", "The URL does not start with http:// or https://.", way_forward)
    authority = start[2] or ""
    if "@" in authority:
        return Objection("url.userinfo", "The URL has a user name or password before its host.", way_forward)
    site = _site(authority)
    if site is None:
        return Objection("url.unclear", f"The URL has no plainly written host: {authority[:80]!r}.", way_forward)
    default_port = _DEFAULT_PORTS[start[1].lower()]
    if any(entry and entry.covers(site, default_port) for entry in map(_entry, rule.hosts)):
        return None
    port = f":{site.port}" if site.port else ""
    return Objection("url.host", f"The host {site.host}{port} is not allowed.", way_forward)


def host_problem(entry: str) -> str | None:
    """What is wrong with an entry of `hosts`, if anything."""
    if _entry(entry):
        return None
    return (
        f"{entry!r} is not a host; write it without a scheme or path, "
        "as in docs.example.com, *.example.com, localhost:8080 or [::1]"
    )


@lru_cache(maxsize=4096)
def _entry(entry: str) -> _Site | None:
    site = _site(entry.removeprefix("*."))
    if site is None or not entry.startswith("*."):
        return site
    is_address = site.host.startswith("[") or site.host.replace(".", "").isdigit()
    return None if is_address else _Site(site.host, site.port, subdomains=True)


def _site(authority: str) -> _Site | None:
    parts = _AUTHORITY.fullmatch(authority)
    if not parts or len(parts[1]) > _MAX_HOST_LENGTH + 1:
        return None
    port = int(parts[2]) if parts[2] else None
    if port is not None and not 0 < port < 65_536:
        return None
    try:
        return _Site(_canonical_host(parts[1]), port)
    except ValueError:
        return None


def _canonical_host(written: str) -> str:
    if written.startswith("["):
        return f"[{ipaddress.IPv6Address(written[1:-1])}]"
    host = written.lower().removesuffix(".")
    if not written.isascii():
        # The IDNA standards map ß, joiners and full-width forms differently, so no mapping may be needed.
        if unicodedata.normalize("NFKC", written) != written or host.encode("idna").decode("idna") != host:
            raise ValueError(written)
        host = host.encode("idna").decode("ascii")
    labels = host.split(".")
    if not all(_LABEL.fullmatch(label) for label in labels):
        raise ValueError(written)
    # Browsers read 0x7f.1 and 2130706433 as addresses; only the dotted decimal form is accepted.
    return str(ipaddress.IPv4Address(host)) if _NUMBER.fullmatch(labels[-1]) else host
