"""What a coding agent's saved run shows of its checks and edits. Neither git nor a file is read."""

import posixpath
import re
import shlex
from collections.abc import Sequence
from datetime import UTC, datetime
from fnmatch import fnmatchcase

from youju.claims.evidence import Evidence
from youju.events import Event, Message, ToolCall, ToolResult
from youju.runs.commands import holds_check
from youju.runs.observing import observe
from youju.runs.record import CheckRun
from youju.runs.tree_patterns import DOCS
from youju.traces.readers.parsing import row

_SHELLS = ("Bash", "shell", "shell_command", "local_shell", "exec_command")
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit", "apply_patch")
_INERT = ("Read", "Grep", "Glob", "LS", "TodoWrite", "WebFetch", "WebSearch", "update_plan", "view_image", "web_search")
_DIRECTORY = re.compile(r"^Working directory: (.+)|<cwd>(.+)</cwd>")
_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", re.MULTILINE)
_STATUS = re.compile(r"(?:(?:Chunk ID|Wall time): .*\n){0,2}(?:Process exited with code|Exit code:?) (-?\d{1,9})")
_UNFINISHED = re.compile(r"Process running with session|Command running in background|moved to the background")
_SCRIPT = re.compile(r"(?:^|[;&|] *)(?:\./|(?:ba)?sh +[^-\s]|python3? +[^-\s]|node +[^-\s]|ssh |docker |gh )")
_NO_TIME = datetime.fromtimestamp(0, UTC)
"""Events carry no time, so no run goes stale."""
_MOST_RUNS = 200


class CodingWork(Evidence):
    def __init__(self) -> None:
        super().__init__([], _NO_TIME)
        self.results: dict[str, ToolResult] = {}
        """By the receipt of the run that each shows."""
        self.has_gap = False
        """Whether something ran that may have made a check out of sight: a subagent, a script, a background job."""
        self.has_worked = False
        self._directory = ""
        self._edits: list[str] = []
        self._edits_before: dict[str, int] = {}

    def changes_since(self, run: CheckRun) -> Sequence[str] | None:
        count = self._edits_before.get(run.receipt)
        return None if count is None else list(dict.fromkeys(self._edits[count:]))

    def observe(self, event: Event) -> None:
        if isinstance(event, ToolResult):
            self._result(event)
        elif isinstance(event, Message) and event.role == "system" and (found := _DIRECTORY.search(event.text)):
            self._directory = self._directory or (found[1] or found[2]).replace("\\", "/")

    def lose_sight(self) -> None:
        self.has_gap = True
        self._edits_before.clear()

    def _result(self, result: ToolResult) -> None:
        call = result.call
        if call and call.name in _SHELLS:
            self._ran(_command(call), result)
        elif call and call.name in _EDITORS:
            self._edited(call, result)
        elif not call or call.name not in _INERT:
            self.lose_sight()

    def _edited(self, call: ToolCall, result: ToolResult) -> None:
        if result.is_error:
            return
        self.has_worked = True
        arguments = row(call.arguments)
        named = arguments.get("file_path") or arguments.get("notebook_path")
        patch = _command(call) or str(arguments.get("input", call.text))
        for written in [str(named)] if named else _PATCHED.findall(patch):
            path = posixpath.normpath(written.strip().replace("\\", "/"))
            inside = path.removeprefix(f"{self._directory}/") if self._directory else path
            is_outside = bool(self._directory) and bool(re.match(r"/|\.\./|\w:", inside))
            if not is_outside and not any(fnmatchcase(posixpath.basename(path), doc) for doc in DOCS):
                self._edits.append(inside)

    def _ran(self, command: str, result: ToolResult) -> None:
        if result.call and "*** Begin Patch" in command:
            self._edited(result.call, result)
        elif holds_check(command, ()):
            self._checked(command, result)
        elif _SCRIPT.search(command):
            self.lose_sight()

    def _checked(self, command: str, result: ToolResult) -> None:
        self.has_worked = True
        if _UNFINISHED.search(result.text[:300]):
            self.lose_sight()
            return
        header = _STATUS.match(result.text)
        # An error without a status is a refusal or a timeout, unless the output has a summary.
        status = int(header[1]) if header else None if result.is_error else 0
        for run in observe(command, result.text, status, origin="trace", finished_at=_NO_TIME):
            if not run.kinds:
                self.lose_sight()  # a script that may have made any check
            run.receipt = str(len(self.results))
            self.results[run.receipt], self._edits_before[run.receipt] = result, len(self._edits)
            self.runs = [*self.runs[-_MOST_RUNS:], run]


def _command(call: ToolCall) -> str:
    arguments = row(call.arguments)
    command = arguments.get("command") or arguments.get("cmd") or ""
    if not isinstance(command, list):
        return str(command)
    words = [str(word) for word in command]
    return words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else shlex.join(words)
