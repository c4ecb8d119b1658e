"""The exact content of a git work tree. The user's index, refs and objects are only read."""

import hashlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from youju.runs.git import GitError, name_of, run_git
from youju.runs.record import TreeState
from youju.runs.tree_files import Files, committed_files, matching, present_files
from youju.runs.tree_patterns import CACHES, DOCS

MOST_EDITS = 500
"""So many are stored with a state, to name what has changed since. The digest covers all."""

_ESCAPED_BYTE = re.compile(rb"\\x([89a-f][0-9a-f])")


@dataclass(frozen=True)
class Repository:
    """One work tree. Its methods raise GitError if git fails. An `ignore` of None stands for the docs."""

    root: Path

    @classmethod
    def at(cls, path: str | os.PathLike[str]) -> "Repository | None":
        """The work tree that holds this folder. None if there is none, or no git."""
        try:
            root = run_git(Path(path), "rev-parse", "--show-toplevel").removesuffix(b"\n")
        except GitError:
            return None
        return cls(Path(os.fsdecode(root)).resolve()) if root else None

    @property
    def id(self) -> str:
        """Each linked work tree has its own, so that a failure in one does not speak for another."""
        return hashlib.sha256(os.fsencode(os.path.normcase(self.root))).hexdigest()[:16]

    def git(self, *arguments: str) -> str:
        """What the command printed, without the last line end."""
        return name_of(run_git(self.root, *arguments)).removesuffix("\n")

    def commit(self, revision: str = "HEAD") -> str | None:
        """The full id. None if there is no such commit."""
        try:
            return self.git("rev-parse", "--quiet", "--verify", "--end-of-options", f"{revision}^{{commit}}")
        except GitError:
            return None

    def state(self, ignore: Sequence[str] | None = None) -> TreeState:
        head = self.commit()
        return self.describe(present_files(self.root), head, committed_files(self.root, head), ignore)

    def state_of(self, commit: str, ignore: Sequence[str] | None = None) -> TreeState:
        if (found := self.commit(commit)) is None:
            raise GitError(f"{self.root} has no commit {commit}. Check the id, or fetch it.")
        files = committed_files(self.root, found)
        return self.describe(files, found, files, ignore)

    def differences(self, old: TreeState) -> list[str]:
        """The paths that differ now. Empty only for equal content; `.` stands for paths that cannot be named."""
        present = self.counted(present_files(self.root), old.ignore)
        if _digest(present) == old.digest:
            return []
        try:
            before = self.counted(with_edits(committed_files(self.root, old.commit), old.edits), old.ignore)
        except GitError:  # the commit is gone
            return ["."]
        if _digest(before) != old.digest:
            return ["."]
        return [name_of(path) for path in differing(before, present)]

    def counted(self, files: Files, ignore: Sequence[str]) -> Files:
        ignored = matching(self.root, files, (*ignore, *CACHES))
        return {path: content for path, content in files.items() if path not in ignored}

    def describe(self, files: Files, commit: str | None, committed: Files, ignore: Sequence[str] | None) -> TreeState:
        """The state of these files, whose edits are told from `committed`."""
        patterns = list(DOCS if ignore is None else ignore)
        counted = self.counted(files, patterns)
        edits = edits_between(committed, files, skip=files.keys() - counted.keys())
        kept = dict(islice(edits.items(), MOST_EDITS))
        return TreeState(digest=_digest(counted), ignore=patterns, commit=commit, edits=kept)


def differing(old: Files, new: Files) -> list[bytes]:
    changed = [path for path, content in new.items() if old.get(path) != content]
    return sorted([*changed, *(old.keys() - new.keys())])


def edits_between(old: Files, new: Files, skip: set[bytes] | None = None) -> dict[str, str]:
    """A deleted path has no content."""
    paths = (path for path in differing(old, new) if not skip or path not in skip)
    return {name_of(path): new.get(path, b"").decode() for path in paths}


def with_edits(files: Files, edits: dict[str, str]) -> Files:
    changed = {
        _ESCAPED_BYTE.sub(lambda escape: bytes.fromhex(escape[1].decode()), name.encode()): content.encode()
        for name, content in edits.items()
    }
    return {path: content for path, content in (files | changed).items() if content}


def _digest(files: Files) -> str:
    return hashlib.sha256(b"".join(b"%s\t%s\0" % (files[path], path) for path in sorted(files))).hexdigest()
