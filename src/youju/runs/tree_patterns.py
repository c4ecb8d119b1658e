"""Which files are no part of what a check has checked. Patterns are those of .gitignore."""

import re
from collections.abc import Iterable

DOCS = (
    *("*.md", "*.markdown", "*.rst", "*.adoc"),
    *(f"{name}{suffix}" for name in ("README", "LICENSE", "NOTICE", "CHANGELOG", "AUTHORS") for suffix in ("", ".txt")),
    *(f"/docs/**/*.{suffix}" for suffix in ("txt", "png", "jpg", "jpeg", "gif", "svg", "pdf")),
    # A folder that bears one of those names is no document.
    "!*/",
    *("!*requirements*.txt", "!**/requirements/*.txt", "!*constraints*.txt", "!CMakeLists.txt"),
    *(f"!**/{folder}/**" for folder in ("test", "tests", "__tests__", "testdata", "fixtures", "__snapshots__")),
)
"""The default. Among tests, a document is likely to be their input."""

CACHES = (
    *("__pycache__/", "*.pyc", ".pytest_cache/", ".mypy_cache/", ".ruff_cache/", ".hypothesis/", "*.egg-info/"),
    *(".tox/", ".nox/", ".coverage", ".nyc_output/", ".eslintcache", "*.tsbuildinfo", ".gradle/", ".turbo/"),
    *(".DS_Store", ".*.sw[op]", "**/.claude/settings.local.json", "**/.claude/worktrees/"),
)
"""Never counted, even once committed."""

INSTALLED = ("node_modules/", ".venv/")
"""Counted only where git tracks them."""


def literal_pattern(path: str) -> str:
    """Covers this path alone, or with a closing slash this folder."""
    escaped = re.sub(r"[\\*?\[ ]", r"\\\g<0>", path)
    return "/" + re.sub(r"\\\\x[89a-f][0-9a-f]|[\r\n]", "?", escaped)


def filter_by_words(paths: Iterable[bytes], patterns: Iterable[str]) -> list[bytes]:
    """The paths that could match: they hold some pattern's longest word. Git tries every pattern on every path."""
    lines = (line for pattern in patterns for line in pattern.split("\n") if not line.startswith("!"))
    words = {max(re.findall(r"[\w.-]+", line.partition("[")[0], re.ASCII), key=len, default="") for line in lines}
    search = re.compile("|".join(map(re.escape, words)).lower().encode()).search
    return [path for path in paths if search(path.lower())]
