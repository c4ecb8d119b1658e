"""A check run, as it is stored. A field may be added; none may change its meaning."""

from datetime import datetime
from typing import Literal

from pydantic import BaseModel, Field

Kind = Literal["tests", "lint", "types", "build"]


class Counts(BaseModel):
    passed: int = 0
    failed: int = Field(default=0, description="Errors too.")
    skipped: int = 0
    deselected: int = 0

    @property
    def total(self) -> int:
        return self.passed + self.failed + self.skipped


class TreeState(BaseModel):
    """The content of a work tree, without what a check ignores."""

    digest: str = Field(description="Equal for equal content, committed or not.")
    ignore: list[str]
    commit: str | None = Field(description="HEAD. None before the first commit.")
    edits: dict[str, str] = Field(default={}, description="Some or all paths that differ from HEAD, with their blobs.")


class CheckRun(BaseModel):
    version: Literal[1] = 1
    receipt: str = ""
    name: str
    kinds: list[Kind] = Field(description="Empty for a command of no known kind, which counts only under its name.")
    command: str
    folder: str = Field(default=".", description="Where it ran, from the repository's root.")
    origin: Literal["run", "hook", "import", "trace"]
    finished_at: datetime
    outcome: Literal["passed", "failed", "unknown"]
    cause: str | None = Field(
        default=None, description="Why the outcome is unknown, or is not that of the exit status."
    )
    exit_status: int | None = None
    status_hidden_by: str | None = Field(default=None, description="Such as `| tail` or `|| true`.")
    subset: str | None = Field(default=None, description="The arguments that chose only some tests or files.")
    counts: Counts | None = None
    failed_tests: list[str] = []
    skipped_tests: list[str] = []
    tree: TreeState | None = Field(default=None, description="As the run began. None outside git.")
    edited_meanwhile: list[str] = Field(default=[], description="Some of the files edited as it ran. Any voids it.")
    left_behind: list[str] = Field(default=[], description="The files and folders that were taken for its output.")
