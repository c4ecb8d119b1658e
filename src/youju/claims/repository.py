"""What git shows of the files, commits, pushes and tests that a report speaks of. Nothing here uses the network."""

import re
from collections import Counter
from contextlib import suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path

from youju.claims.assertion import Assertion
from youju.claims.evidence import Sighting, State, SuiteEdits
from youju.claims.wording import pattern
from youju.runs.git import GitError
from youju.runs.tree import Repository
from youju.runs.tree_patterns import CACHES

_HASH = re.compile(r"(?<![0-9a-zA-Z])[0-9a-f]{7,40}(?![0-9a-zA-Z])")
_BRANCH = re.compile(r"[\w][\w./-]*", re.ASCII)
# A slash follows a Go test that has subtests, but also the folder in `tests/test_a.py::test_b`.
_TEST_NAME = re.compile(r"(?:^|::|\.)([Tt]est\w*+(?=\[.*\]$|$)|Test\w*+(?=/(?!.*(?:::| > | › ))))")
_TEST_PATHS = (":(icase)*test*", ":(icase)*spec*", "*.rs")
_MOST_COMMITS = 50
_MOST_NEW_FILES = 100
_LARGEST_TEST_FILE = 1_000_000


class Inspection:
    """One look at a work tree. Commits made after `since` belong to the work at hand. Raises GitError."""

    def __init__(self, repository: Repository, since: datetime) -> None:
        self._repository, self._since = repository, since
        self._git = repository.git

    def file(self, claim: Assertion) -> Sighting | None:
        path = self._relative(claim.about or "")
        if not path:
            return None
        root = self._repository.root
        changed = _ending_in(path, [*self._uncommitted, *self._recent_paths])
        present = [name for name in _ending_in(path, self._files) if (root / name).exists()]
        says_removed, says_created = (
            bool(pattern(key).search(claim.text)) for key in ("file_removals", "file_creations")
        )
        if changed and not present:
            return self._seen("done", "file_removed", changed[0]) if says_removed else None
        if changed:
            # "Removed x.py" and "removed a call from x.py" differ by one word, and the file is still there.
            is_whole = says_removed and not says_created and not pattern("file_parts").search(claim.text)
            return None if is_whole else self._seen("done", "file_changed", changed[0])
        if present:
            if len(self._recent) == 1 and self._base == self._head and says_created:
                return self._seen("done", "file_changed", present[0])
            # A first commit holds every file, changed or not.
            is_young = bool(self._recent) and self._base == self._recent[-1]
            return self._seen("unknown" if is_young else "not_done", "file_unchanged", present[0])
        ignored = self._names("ls-files", "--others", "--ignored", "--exclude-standard", "--directory")
        is_hidden = _ending_in(path, ignored) or any(path.startswith(name) for name in ignored if name.endswith("/"))
        if says_removed or is_hidden or (root / path).exists():
            return None
        return self._seen("not_done", "file_missing", path)

    def commit(self, claim: Assertion) -> Sighting | None:
        if named := _HASH.search(claim.about or ""):
            if found := self._repository.commit(named[0]):
                return self._seen("done", "committed", named[0], found)
            return self._seen("not_done", "no_such_commit", named[0])
        if not self._head:
            return self._seen("not_done", "no_such_commit", "HEAD")
        if left := self._left_out(claim):
            return self._seen("unknown" if self._recent else "not_done", "uncommitted", ", ".join(left[:3]))
        return self._seen("done", "committed", self._head[:7]) if self._recent else None

    def push(self, claim: Assertion) -> Sighting | None:
        """Git moves a remote-tracking branch when a push succeeds."""
        if not self._git("remote"):
            return self._seen("not_done", "no_remote", "")
        named = _HASH.search(claim.about or "")
        if not (commit := self._repository.commit(named[0] if named else "HEAD")):
            return self._seen("not_done", "no_such_commit", named[0] if named else "HEAD")
        listing = ("for-each-ref", "--format=%(refname:lstrip=2)", "refs/remotes")
        known, holding = self._git(*listing).split(), self._git(*listing, "--contains", commit).split()
        words = {word.rstrip(".") for word in _BRANCH.findall(claim.about or claim.text)}
        wanted = [ref for ref in known if {ref, ref.partition("/")[2]} & words]
        if held := [ref for ref in holding if ref in (wanted or known) and not ref.endswith("/HEAD")]:
            if not named and (left := self._left_out(claim)):
                return self._seen("unknown", "uncommitted", ", ".join(left[:3]))
            return self._seen("done", "pushed", held[0], commit)
        if wanted:
            # The branch that was named may have been pushed from another than the present one.
            tip = self._repository.commit(f"refs/remotes/{wanted[0]}")
            is_level = tip == self._repository.commit(f"refs/heads/{wanted[0].partition('/')[2]}")
            return self._seen("unknown" if is_level else "not_done", "unpushed", wanted[0], commit)
        branch = self._git("branch", "--show-current")
        with suppress(GitError):
            for rule in self._git("config", "--get-regexp", r"^remote\..*\.fetch$").splitlines():
                if branch and rule.endswith(("/*", f"/{branch}")):
                    return self._seen("not_done", "unpushed", f"{rule.split()[0][7:-6]}/{branch}", commit)
        return None

    def is_ancestor(self, commit: str | None) -> bool:
        if commit in (None, self._head):
            return True
        with suppress(GitError):
            self._git("merge-base", "--is-ancestor", str(commit), "HEAD")
            return True
        return False

    def has_test(self, name: str) -> bool | None:
        if not (function := _TEST_NAME.search(name)):
            return None
        try:
            search = ("grep", "-I", "-h", "--untracked", "-w", "-F", "-e", function[1], "--", *_TEST_PATHS)
            lines = self._git(*search).splitlines()
        except GitError:  # also what git says when nothing matches
            return False
        return any(not line.lstrip().startswith(("#", "//")) for line in lines)

    def suite_edits(self, commit: str | None) -> SuiteEdits | None:
        """Since a commit. Without one: what is uncommitted, or else the last commit if it is recent."""
        if not commit:
            commit = "HEAD~" if self._recent and not self._uncommitted else "HEAD"
        if not (base := self._repository.commit(commit)):
            return None
        options = ("-U0", "--no-color", "--no-ext-diff", "--no-textconv", "--no-renames", "--no-prefix")
        old: list[str] = []
        new: list[str] = []
        is_test_file = False
        for line in self._git("diff", *options, base, "--", *_TEST_PATHS).split("\n"):
            if line.startswith("diff --git "):
                is_test_file = bool(pattern("test_files").search(line.rpartition(" ")[2]))
            elif is_test_file and line[:1] in ("+", "-"):
                (new if line[0] == "+" else old).append(line[1:])
        for name in list(filter(pattern("test_files").search, self._untracked))[:_MOST_NEW_FILES]:
            with suppress(OSError), (self._repository.root / name).open("rb") as file:
                new += file.read(_LARGEST_TEST_FILE).decode("latin-1").splitlines()
        before, after = _tests_in(old), _tests_in(new)
        marks = [sum(bool(pattern("skip_marks").search(line)) for line in lines) for lines in (new, old)]
        return SuiteEdits(tuple((before - after).elements()), (after - before).total(), marks[0] - marks[1])

    def _left_out(self, claim: Assertion) -> list[str]:
        path = self._relative(claim.about or "")
        is_of_one_file = path and _ending_in(path, self._files)
        return _ending_in(path or "", self._uncommitted) if is_of_one_file else self._uncommitted

    def _relative(self, path: str) -> str | None:
        """None for what lies outside the work tree, which is not looked at."""
        given = Path(path.strip("` ").replace("\\", "/"))
        if given.is_relative_to(self._repository.root):
            given = given.relative_to(self._repository.root)
        if given.anchor or ".." in given.parts or not given.parts or re.search(r"^~|[*{<$\0]|.{250}", str(given)):
            return None
        return given.as_posix()

    def _seen(self, state: State, phrase: str, what: str, commit: str | None = None) -> Sighting:
        commit = commit or self._head
        refs = (f"git:{commit}",) if commit else ()
        return Sighting(state=state, phrase=phrase, what=what, commit=commit, at=datetime.now(UTC), refs=refs)

    def _names(self, command: str, *arguments: str) -> list[str]:
        return [name for name in self._git(command, "-z", *arguments).split("\0") if name]

    @cached_property
    def _head(self) -> str | None:
        return self._repository.commit()

    @cached_property
    def _recent(self) -> list[str]:
        """Newest first."""
        since = f"--since={max(self._since.timestamp(), 1e9):.0f}"
        return self._git("rev-list", "--first-parent", f"-{_MOST_COMMITS}", since, "HEAD").split() if self._head else []

    @cached_property
    def _base(self) -> str | None:
        return (self._repository.commit(f"{self._recent[-1]}~") or self._recent[-1]) if self._recent else self._head

    @cached_property
    def _recent_paths(self) -> list[str]:
        return self._names("log", "--format=", "--name-only", "--no-renames", f"{self._base}..") if self._base else []

    @cached_property
    def _untracked(self) -> list[str]:
        # `init --hooks` writes the settings, and they are no part of the agent's work.
        skipped = (f"--exclude={each}" for each in (*CACHES, "**/.claude/settings.json"))
        return self._names("ls-files", "--others", "--exclude-standard", *skipped)

    @cached_property
    def _uncommitted(self) -> list[str]:
        edited = self._names("status", "--porcelain", "--no-renames", "--untracked-files=no")
        return [*(line[3:] for line in edited), *self._untracked]

    @cached_property
    def _files(self) -> list[str]:
        return [*self._names("ls-files"), *self._untracked]


def _ending_in(path: str, names: list[str]) -> list[str]:
    """A report may give only the end of a path, or a folder."""
    return [name for name in names if f"/{path}/" in f"/{name}/"]


def _tests_in(lines: list[str]) -> Counter[str]:
    matches = filter(None, map(pattern("test_definitions").match, lines))
    return Counter(next(filter(None, match.groups())) for match in matches)
