"""`youju hook claude-code`. Until it has to do the work itself, it imports only the standard library.

The agent takes exit status 2 as an order to block, so no failure here may end in it, and typer is kept out.
"""

import os
import sys

from youju.hooks import client

AGENT = "claude-code"
_OPTION = "--config-dir"
_USAGE = f"The command is `youju hook {AGENT} [{_OPTION} DIR]`, with the event on stdin."


def is_hook_call(words: list[str]) -> bool:
    rest, _ = _split(words)
    verb = next((word for word in rest if not word.startswith("-")), None)
    # The agent's name comes first when an empty variable left `--config-dir` to swallow the verb.
    return verb in ("hook", AGENT) and not {"-h", "--help", "--version"} & set(rest)


def run(words: list[str]) -> int:
    """Prints the answer to the event on stdin, and returns the exit status."""
    if sys.stdin is not None and sys.stdin.isatty():
        print(f"{_USAGE} `youju init --hooks` installs it.", file=sys.stderr)
        return 1
    event = b""
    try:
        event = sys.stdin.buffer.read() if sys.stdin else b""
        rest, given = _split(words)
        if rest == ["hook", AGENT]:
            text = _answer(event, _config_dir(given))
        else:
            text = _apology(event, f"it was started as `youju {' '.join(words)}`. {_USAGE} Run `youju init --hooks`")
    except client.AnswerLostError:
        text = _apology(event, "its resident process stopped halfway. The next call starts another")
    except Exception as error:
        text = _apology(event, f"{error!r}. Run `youju doctor`")
    if text and sys.stdout:
        sys.stdout.buffer.write(text.rstrip("\n").encode("utf-8", "backslashreplace") + b"\n")
        sys.stdout.buffer.flush()
    return 0


def _answer(event: bytes, config_dir: str) -> str:
    address = client.read_address(config_dir)
    if address and (text := client.ask(config_dir, address, event)) is not None:
        return text
    from youju.hooks.in_place import answer_in_place

    return answer_in_place(event, config_dir)


def _split(words: list[str]) -> tuple[list[str], str | None]:
    """The other words, and the config dir."""
    rest, given = [], None
    remaining = iter(words)
    for word in remaining:
        if word.startswith(f"{_OPTION}="):
            given = word.partition("=")[2]
        elif word != _OPTION or (given := next(remaining, None)) is None:
            rest.append(word)
    return rest, given


def _config_dir(given: str | None) -> str:
    """As `find_config_dir`, whose module imports pydantic."""
    return os.path.abspath(os.path.expanduser(given or os.environ.get("YOUJU_CONFIG_DIR") or "~/.youju"))


def _apology(event: bytes, cause: str) -> str:
    """The answer when the handlers cannot give one: a tool call goes to the user, and the rest pass with a warning."""
    import json

    try:
        name = json.loads(event.decode("utf-8-sig", "replace"))["hook_event_name"]
    except (ValueError, TypeError, KeyError, RecursionError):
        name = None
    reason = f"Youju could not check this: {cause}."
    if name != "PreToolUse":
        return json.dumps({"systemMessage": reason})
    decision = {"hookEventName": name, "permissionDecision": "ask", "permissionDecisionReason": reason}
    return json.dumps({"hookSpecificOutput": decision})
