"""--output: a file of lines that an interrupted run goes on with.

A journal beside it says which run it belongs to, then gives each line's status, length and checksum. An entry is
written before its line, so whatever the journal does not vouch for is the user's, and is never cut.
"""

import json
import re
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from youju.cli.bulk.answers import Line
from youju.cli.bulk.job import difference
from youju.cli.status import Status
from youju.errors import InputError, UnavailableError

_FORMAT = {"format": "youju-batch-journal", "version": 1}
_ENTRY = re.compile(rb"([0-3]) (\d+) (\d+)\n")
_LONGEST_HEADER = 4096
_ADVICE = "Name another --output, or delete this one to start afresh."


class Output:
    def __init__(self, path: Path, lines: BinaryIO, journal: BinaryIO) -> None:
        self._path, self._lines, self._journal = path, lines, journal
        self.kept: Counter[Status] = Counter()
        """The statuses of the rows that earlier runs finished."""

    def write(self, line: Line) -> None:
        try:
            _append(self._journal, b"%d %d %d\n" % (line.status, len(line.content), zlib.crc32(line.content)))
            _append(self._lines, line.content)
        except OSError as error:
            raise UnavailableError(f"Cannot write {self._path}: {error.strerror}. Mend that; run this again.") from None

    def begin(self, fingerprint: dict[str, str]) -> None:
        self._journal.truncate(0)
        _append(self._journal, json.dumps({**_FORMAT, "run": fingerprint}).encode("ascii") + b"\n")

    def resume(self, journal: BinaryIO) -> None:
        """Keeps the lines that the journal, read past its header, vouches for. Drops a torn one at the end."""
        lines_end, journal_end = 0, journal.tell()
        with self._path.open("rb") as lines:
            for number, content in enumerate(lines, 1):
                entry = _ENTRY.fullmatch(journal.readline())
                if entry and not content.endswith(b"\n") and len(content) < int(entry[2]):
                    break
                if not entry or (len(content), zlib.crc32(content)) != (int(entry[2]), int(entry[3])):
                    raise InputError(f"{self._path} was changed at line {number:,}, so it is not resumed. {_ADVICE}")
                self.kept[Status(int(entry[1]))] += 1
                lines_end, journal_end = lines_end + len(content), journal.tell()
        self._lines.truncate(lines_end)
        self._journal.truncate(journal_end)


def _append(file: BinaryIO, content: bytes) -> None:
    while content:  # an unbuffered file may take only a part
        content = content[file.write(content) :]


@contextmanager
def open_output(path: Path, fingerprint: dict[str, str]) -> Iterator[Output]:
    if (path.exists() and not path.is_file()) or not path.parent.is_dir():
        raise InputError(f"--output cannot write {path}. Name a plain file in a folder that exists.")
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(f"{path}.youju-lock", timeout=0))
            output = _open(path, fingerprint, stack)
        except Timeout:
            raise InputError(f"Another run is writing {path}. Wait for it, or name another --output.") from None
        except OSError as error:
            raise InputError(f"Cannot write {path}: {error.strerror}. Name another --output.") from None
        yield output


def _open(path: Path, fingerprint: dict[str, str], stack: ExitStack) -> Output:
    journal_path = Path(f"{path}.youju-resume")
    earlier = _earlier_run(journal_path)
    is_begun = _has_content(path)
    if is_begun and earlier is None:
        raise InputError(f"{path} exists, and is not a batch's output with its journal beside it. {_ADVICE}")
    if is_begun and (part := difference(fingerprint, earlier or {})):
        raise InputError(f"Since {path} was begun, {part} changed, so it is not resumed. {_ADVICE}")
    lines, journal = (stack.enter_context(each.open("ab", buffering=0)) for each in (path, journal_path))
    output = Output(path, lines, journal)
    if is_begun:
        with journal_path.open("rb") as entries:
            entries.readline()
            output.resume(entries)
    else:
        output.begin(fingerprint)
    return output


def _has_content(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0


def _earlier_run(journal: Path) -> dict[str, str] | None:
    if not _has_content(journal):
        return None
    with journal.open("rb") as file:
        try:
            header = json.loads(file.readline(_LONGEST_HEADER))
        except (ValueError, RecursionError):
            header = None
    if not isinstance(header, dict) or not _FORMAT.items() <= header.items() or not isinstance(header.get("run"), dict):
        raise InputError(f"{journal} is not a journal that this release can read. Move it, or name another --output.")
    return dict(header["run"])
