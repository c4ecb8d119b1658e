"""A scan from end to end."""

from typing import get_args

from youju.config import Speed
from youju.errors import InputError
from youju.gateway.arguments import require_speed
from youju.gateway.core import Gateway
from youju.injection.report import Mask, ScanReport


def scan_for_injection(gateway: Gateway, text: str, speed: Speed, mask: Mask) -> ScanReport:
    if not isinstance(text, str):
        raise InputError(f"The text to scan must be text, not {type(text).__name__}. Decode it, or dump it as JSON.")
    require_speed(speed)
    if mask not in get_args(Mask):
        raise InputError(f"There is no mask {mask!r}. Choose from {', '.join(get_args(Mask))}.")
    return gateway.scanner.scan(text, speed, mask)
