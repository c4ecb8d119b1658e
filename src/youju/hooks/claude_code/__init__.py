"""Answers Claude Code's hook events. No failure here may lock the user out, or stop the agent for ever."""

import json
import logging
from collections.abc import Callable
from typing import TYPE_CHECKING

from youju.errors import YoujuError
from youju.hooks.claude_code.events import EVENTS, Event, Output, permission, read_event, warning

if TYPE_CHECKING:
    from youju.gateway.core import Gateway

logger = logging.getLogger(__name__)


def answer(event: bytes, gateway_for: "Callable[[], Gateway]") -> str:
    """What to print, or "" for no objection. It never raises."""
    is_before, is_enforced = b'"PreToolUse"' in event, True
    try:
        read = read_event(event)
        if read.name not in EVENTS:
            return ""
        is_before = read.name == "PreToolUse"
        gateway = gateway_for()
        is_enforced = gateway.config.mode == "enforce"
        output = _handler(read.name)(read, gateway)
    except Exception as error:
        output = _failure(error, is_before)
    return json.dumps(output) if output and is_enforced else ""


def _handler(name: str) -> "Callable[[Event, Gateway], Output]":
    """Without the resident process, each event pays for its own imports alone."""
    if name == "PreToolUse":
        from youju.hooks.claude_code.before import before_tool

        return before_tool
    if name.startswith("PostToolUse"):
        from youju.hooks.claude_code.after import after_tool

        return after_tool
    from youju.hooks.claude_code.stopping import at_stop

    return at_stop


def _failure(error: Exception, is_before: bool) -> Output:
    cause = str(error) if isinstance(error, YoujuError) else f"{error!r}. `youju doctor` may show the cause."
    logger.debug("A hook failed", exc_info=error)
    if is_before:
        return permission("ask", f"Youju could not check this call: {cause}")
    return warning(f"Youju could not check this step: {cause}")
