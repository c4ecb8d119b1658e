"""The two ends of a check that Youju runs itself, and the import of one that CI ran."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from youju.errors import InputError
from youju.gateway.coding.check_runs import CheckRuns, unknown
from youju.runs.observing import from_artefact, observe
from youju.runs.record import CheckRun
from youju.runs.tree import Repository
from youju.text.decoding import decode

if TYPE_CHECKING:
    from youju.gateway.core import Gateway

_LARGEST_REPORT = 64_000_000


class OwnRun:
    """Making one records the run as unfinished."""

    def __init__(self, gateway: "Gateway", command: Sequence[str], name: str | None, junit: Path | None) -> None:
        self._command, self._name, self._junit = command, name, junit
        self._named = gateway.config.checks.required
        self._runs, self._cwd = CheckRuns(gateway), Path.cwd()
        self._old_report = _stamp(junit)
        unfinished = self._observed("", None, interrupted=True)
        self._start = self._runs.announce(self._runs.begin(self._cwd), self._cwd, unfinished)

    def finish(self, status: int, output: bytes, *, interrupted: bool, problem: str | None) -> list[CheckRun]:
        """`problem` is why the command did not start."""
        report = None
        if self._junit and not (problem or interrupted):
            try:
                if self._old_report and _stamp(self._junit) == self._old_report:
                    raise InputError(f"{self._junit} is left over from an earlier run")
                report = _read_report(self._junit)
            except InputError as error:
                problem = str(error)
        runs = self._observed(_text_of(output), status, interrupted=interrupted, junit=report)
        runs = [unknown(run, problem) for run in runs] if problem else runs
        return self._runs.record(self._start, self._cwd, runs, [self._junit] if self._junit else [])

    def _observed(
        self, output: str, status: int | None, *, interrupted: bool, junit: bytes | None = None
    ) -> list[CheckRun]:
        return observe(
            self._command,
            output,
            status,
            origin="run",
            finished_at=datetime.now(UTC),
            named=self._named,
            name=self._name,
            interrupted=interrupted,
            junit=junit,
        )


def import_artefact(gateway: "Gateway", file: Path, commit: str | None, name: str | None) -> list[CheckRun]:
    """All of its runs are recorded, or none."""
    if (repository := Repository.at(Path.cwd())) is None:
        raise InputError("This folder is not in a git work tree. Import from the repository that CI checked.")
    wanted = commit and _resolved(repository, commit)
    kinds = {check.name: check.kind for check in gateway.config.checks.required if check.kind}
    runs = []
    for run, own in from_artefact(_read_report(file), name or file.stem):
        if own and wanted and not wanted.startswith(own.lower()):
            raise InputError(f"{file} is about the commit {own}, not {commit}. Leave --commit out, or fetch its file.")
        if not (revision := own or wanted):
            raise InputError(f"{file} does not say which commit was checked. Add --commit SHA.")
        kind = kinds.get(run.name)
        runs.append((run.model_copy(update={"kinds": [kind]}) if kind else run, _resolved(repository, revision)))
    if not runs:
        raise InputError(f"{file} holds no check run. Give a JUnit file, or GitHub's check runs as JSON.")
    return CheckRuns(gateway).record_imported(repository, runs, file.absolute())


def _resolved(repository: Repository, revision: str) -> str:
    if commit := repository.commit(revision):
        return commit
    raise InputError(f"{repository.root} has no commit {revision}. Check the id, or fetch it.")


def _read_report(file: Path) -> bytes:
    try:
        with file.open("rb") as stream:
            data = stream.read(_LARGEST_REPORT + 1)
    except OSError as error:
        raise InputError(f"{file} cannot be read: {error.strerror}") from None
    if len(data) > _LARGEST_REPORT:
        raise InputError(f"{file} is larger than {_LARGEST_REPORT // 1_000_000} MB")
    return data


def _stamp(file: Path | None) -> tuple[int, ...] | None:
    try:
        status = file.stat() if file else None
    except OSError:
        return None
    return status and (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def _text_of(output: bytes) -> str:
    """Programs print stray bytes, and the summary among them still counts."""
    try:
        return decode(output)
    except (InputError, ValueError):
        return output.decode("utf-8", "replace")
