"""Ties check runs to the content that they ran on, and keeps them in the ledger under their repository."""

import os
import time
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel, ValidationError

from youju.config.files import StrPath
from youju.entries import Entry, Scope
from youju.errors import UnavailableError
from youju.masking import mask
from youju.runs import tree_changes
from youju.runs.git import GitError, name_of
from youju.runs.record import CheckRun
from youju.runs.tree import Repository, differing, edits_between, with_edits
from youju.runs.tree_files import committed_files, present_files
from youju.runs.tree_patterns import DOCS, literal_pattern

if TYPE_CHECKING:
    from youju.gateway.core import Gateway

NO_GIT = "it ran outside a git work tree, so nothing says what it checked"
_MOST_NAMED = 20
_LONGEST_COMMAND = 4000


class Start(BaseModel):
    """A work tree as a run began."""

    at: int
    """Nanoseconds since the epoch."""
    repository: str | None = None
    commit: str | None = None
    edits: dict[str, str] = {}
    problem: str | None = None
    """Why the content is not known."""
    announced: list[str] = []
    """The receipts that the run's record will replace."""


def scope_of(repository: Repository) -> Scope:
    return Scope(f"repository:{repository.id}")


class CheckRuns:
    """A failure of git gives an unknown outcome. A failure of the ledger raises UnavailableError."""

    def __init__(self, gateway: "Gateway") -> None:
        self._gateway = gateway

    def begin(self, cwd: StrPath) -> Start:
        # A file's time lags the clock by some milliseconds, which pass while git works.
        at = time.time_ns()
        if (repository := Repository.at(cwd)) is None:
            return Start(at=at, problem=NO_GIT)
        try:
            commit = repository.commit()
            edits = edits_between(committed_files(repository.root, commit), present_files(repository.root))
        except GitError as error:
            return Start(at=at, repository=repository.id, problem=str(error))
        return Start(at=at, repository=repository.id, commit=commit, edits=edits)

    def announce(self, start: Start, cwd: StrPath, runs: Sequence[CheckRun]) -> Start:
        """Records runs as unfinished. If they are killed, an older pass is then not the latest word."""
        cause = "it has not finished, or it was killed"
        # A script's kind may show only in its output, so it is taken from its last run.
        repository = Repository.at(cwd)
        kinds = {run.name: run.kinds for run in self._stored(repository, 200) if run.kinds} if repository else {}
        unfinished = [
            unknown(run, cause).model_copy(update={"kinds": run.kinds or kinds.get(run.name, [])}) for run in runs
        ]
        stored = self._tied_and_stored(start, cwd, unfinished, (), has_run=False)
        return start.model_copy(update={"announced": [run.receipt for run in stored]})

    def record(
        self, start: Start | None, cwd: StrPath, runs: Sequence[CheckRun], outputs: Sequence[StrPath] = ()
    ) -> list[CheckRun]:
        """`outputs` are files that the runs wrote. With no `start`, they are taken to have run on what is there now."""
        if not runs:
            return []
        return self._tied_and_stored(start or self.begin(cwd), cwd, runs, outputs, has_run=start is not None)

    def record_imported(
        self, repository: Repository, runs: Sequence[tuple[CheckRun, str]], artefact: Path | None = None
    ) -> list[CheckRun]:
        """Each run with the commit that it ran on. Raises GitError if one is not in the repository."""
        left = _inside(repository, [artefact] if artefact else [])
        places = [*self.known_output(repository), *left]
        tied = [
            run.model_copy(update={"tree": repository.state_of(commit, self._ignore(run, places)), "left_behind": left})
            for run, commit in runs
        ]
        return self._store(repository, tied)

    def of(self, repository: Repository, last: int = 200) -> list[CheckRun]:
        """Oldest first. Each also ignores what later checks left behind, so that a build does not void the tests."""
        runs = self._stored(repository, last)
        later: dict[str, None] = {}
        for run in reversed(runs):
            if tree := run.tree:
                patterns = {literal_pattern(place): place for place in later}
                tree.ignore += [
                    pattern
                    for pattern, place in patterns.items()
                    if pattern not in tree.ignore and not any(tree_changes.is_within(n, [place]) for n in tree.edits)
                ]
            if len(later) < tree_changes.MOST_LEFT_BEHIND:
                later |= dict.fromkeys(run.left_behind)
        return runs

    def _tied_and_stored(
        self, start: Start, cwd: StrPath, runs: Sequence[CheckRun], outputs: Sequence[StrPath], *, has_run: bool
    ) -> list[CheckRun]:
        folder = Path(cwd).resolve()
        repository = Repository.at(folder)
        try:
            if repository is None or start.problem:
                raise GitError(start.problem or NO_GIT)
            if repository.id != start.repository:
                raise GitError("it began in another work tree")
            ours = [placed for run in runs if (placed := self._placed(run, repository, folder))]
            named = [
                repository.root / run.folder / name for run in ours for name in tree_changes.named_outputs(run.command)
            ]
            written = _inside(repository, [*named, *(folder / output for output in outputs)])
            stored = self._tied(repository, start, ours, written, has_run=has_run) if ours else []
        except GitError as error:
            stored = [unknown(run, str(error)) for run in runs]
        return self._store(repository or Repository(folder), stored, start.announced)

    def _placed(self, run: CheckRun, repository: Repository, cwd: Path) -> CheckRun | None:
        """With its folder told from the root. None if it went to another work tree, of which nothing is known."""
        folder = (cwd / os.path.expanduser(run.folder)).resolve()  # noqa: PTH111 - Path's raises on an unknown user
        if not folder.is_relative_to(repository.root):
            return None
        inner = Repository.at(folder) if folder != cwd else None
        if inner and inner != repository and not inner.git("rev-parse", "--show-superproject-working-tree"):
            return None  # such as a linked work tree kept inside this one
        return run.model_copy(update={"folder": _name(folder.relative_to(repository.root))})

    def _tied(
        self, repository: Repository, start: Start, runs: list[CheckRun], written: list[str], *, has_run: bool
    ) -> list[CheckRun]:
        root = repository.root
        committed = committed_files(root, start.commit)
        before = with_edits(committed, start.edits)
        after = present_files(root) if has_run else before
        locks = tree_changes.new_lock_files(before, after)
        changed = {*differing(before, after), *tree_changes.touched_since(root, after if has_run else (), start.at)}
        changed -= locks.keys()
        known = self.known_output(repository)
        names = {name_of(path) for path in changed}
        written = [name for name in written if tree_changes.may_be_a_report(root, name, committed)]
        # A file is named again each time that it is written, so that it stays known.
        left = [place for place in (*written, *known) if any(tree_changes.is_within(name, [place]) for name in names)]
        rest = [path for path in changed if not tree_changes.is_within(name_of(path), left)]
        counted = repository.counted({path: (after.get(path) or before[path]) for path in rest}, ()) if rest else {}
        left = list(dict.fromkeys(left + tree_changes.left_behind(root, counted, before, committed)))
        tied = []
        for run in runs:
            ignore = self._ignore(run, [*known, *left])
            edited = sorted(map(name_of, repository.counted(counted, ignore))) if counted else []
            tree = repository.describe(before | locks, start.commit, committed, ignore)
            tied.append(
                run.model_copy(update={"tree": tree, "edited_meanwhile": edited[:_MOST_NAMED], "left_behind": left})
            )
        return tied

    def _ignore(self, run: CheckRun, output: Iterable[str]) -> list[str]:
        checks = self._gateway.config.checks
        own = next((check.ignore for check in checks.required if check.name == run.name), None)
        patterns = next(each for each in (own, checks.ignore, DOCS) if each is not None)
        return [*patterns, *map(literal_pattern, dict.fromkeys(output))]

    def known_output(self, repository: Repository) -> list[str]:
        """What earlier checks left behind, and Youju's own files if they are kept in the work tree."""
        own = _inside(repository, self._gateway.config.store.files("-wal", "-shm", "-journal", ".lock"))
        own += [f"{name}/" for name in _inside(repository, [self._gateway.state_dir])]
        earlier = dict.fromkeys(place for run in self._stored(repository, 50)[::-1] for place in run.left_behind)
        return own + list(earlier)[: tree_changes.MOST_LEFT_BEHIND]

    def _stored(self, repository: Repository, last: int) -> list[CheckRun]:
        if not self._gateway.ledger.exists():
            return []
        with self._gateway.ledger.reading() as book:
            entries = book.of_kind(scope_of(repository), "check", last=2 * last)
        replaced = {receipt for entry in entries for receipt in entry.data.get("replaces", ())}
        return [_run_in(entry) for entry in entries if entry.receipt not in replaced][-last:]

    def _store(self, repository: Repository, runs: Sequence[CheckRun], replaces: Sequence[str] = ()) -> list[CheckRun]:
        from youju.gateway.retention import prune_checks

        scope, entries, stored = scope_of(repository), [], []
        for run in map(_masked, runs):
            entry = Entry(scope=scope, kind="check", status=run.outcome, tool=run.name)
            data = run.model_dump(mode="json", exclude={"receipt"})
            entries.append(replace(entry, data=data | ({"replaces": list(replaces)} if replaces else {})))
            stored.append(run.model_copy(update={"receipt": entry.receipt}))
        with self._gateway.ledger.writing() as book:
            prune_checks(book, scope, self._gateway.config.store.retention_days)
            book.append(*entries)
        return stored


def _run_in(entry: Entry) -> CheckRun:
    try:
        return CheckRun.model_validate(entry.data | {"receipt": entry.receipt})
    except ValidationError:
        # Passing over it could leave an older pass as the latest word.
        raise UnavailableError(f"The check run {entry.receipt} is damaged or too new. Upgrade Youju.") from None


def unknown(run: CheckRun, cause: str) -> CheckRun:
    return run.model_copy(update={"outcome": "unknown", "cause": cause})


def _masked(run: CheckRun) -> CheckRun:
    texts = {"name": run.name, "command": run.command, "subset": run.subset, "cause": run.cause}
    lists = {"failed_tests": run.failed_tests, "skipped_tests": run.skipped_tests}
    update: dict[str, object] = {key: mask(text)[:_LONGEST_COMMAND] for key, text in texts.items() if text}
    return run.model_copy(update=update | {key: list(map(mask, names)) for key, names in lists.items()})


def _inside(repository: Repository, paths: Iterable[Path]) -> list[str]:
    resolved = (Path(os.path.realpath(path)) for path in paths)
    return [_name(path.relative_to(repository.root)) for path in resolved if repository.root in path.parents]


def _name(path: Path) -> str:
    return name_of(os.fsencode(path.as_posix()))
