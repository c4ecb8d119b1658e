"""The user's cache of what Youju derives from models. It is shared by all config dirs and all processes."""

import os
import shutil
from collections.abc import Callable
from pathlib import Path

import platformdirs

_FORMAT = 3  # Raise it whenever the same checkpoint would give another graph.


def cache_folder() -> Path:
    root = os.environ.get("YOUJU_CACHE_DIR") or platformdirs.user_cache_dir("youju", appauthor=False)
    return Path(root).expanduser() / f"models-v{_FORMAT}"


def make_once(file: Path, write: Callable[[Path], object]) -> None:
    """Has `write` make `file`, and any files beside it, unless that is done. The folder appears whole or not at all."""
    if file.exists():
        return
    from filelock import FileLock

    folder = file.parent
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f"{folder.name}.lock")):
        if file.exists():
            return
        draft = folder.with_name(f"{folder.name}.draft")
        for remains in (draft, folder):
            shutil.rmtree(remains, ignore_errors=True)
        draft.mkdir()
        try:
            write(draft / file.name)
            draft.rename(folder)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
