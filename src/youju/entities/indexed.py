"""A registry file behind an index that follows it."""

import logging
import sqlite3
import stat
import threading
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from youju.config.entities import RegistryConfig
from youju.entities.index_file import VERSION, IndexFile, write_index
from youju.entities.report import Entity
from youju.errors import InputError, UnavailableError

logger = logging.getLogger(__name__)

_ATTEMPTS = 3


class IndexedRegistry:
    """Every look-up first checks that the file is unchanged, so an answer never comes from an older list.

    An index is named for the state of the file that it was built from, and appears by a rename. So processes that share
    `folder` never see half of one, and never replace one that another has open.
    """

    def __init__(self, config: RegistryConfig, path: Path, folder: Path) -> None:
        self._config, self._path, self._folder = config, path, folder
        self._slot = _digest(config.model_dump_json(exclude={"path"}), path.absolute())
        self._lock = threading.Lock()
        self._open: tuple[str, IndexFile] | None = None
        self._refused: tuple[str, str] | None = None

    def holding(self, key: str) -> list[Entity]:
        return self._ask(lambda index: index.holding(key))

    def near(self, key: str) -> list[Entity]:
        return self._ask(lambda index: index.near(key))

    def prepare(self) -> None:
        """Builds the index if need be, and raises what a look-up would."""
        self.holding("")

    def close(self) -> None:
        with self._lock:
            self._disconnect()

    def _ask(self, question: Callable[[IndexFile], list[Entity]]) -> list[Entity]:
        cause: object = "the file keeps changing"
        with self._lock:
            for _ in range(_ATTEMPTS):
                stamp = self._stamp()
                try:
                    if index := self._index(stamp):
                        return question(index)
                except (sqlite3.Error, OSError, ValueError, IndexError) as error:
                    cause = error
                    self._disconnect()
                    with suppress(OSError):
                        self._file(stamp).unlink()
        raise UnavailableError(
            f"{self._path} could not be indexed in {self._folder}: {cause}. "
            "See that the folder can be written and has room, then try again."
        )

    def _stamp(self) -> str:
        try:
            found = self._path.stat()
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", None) or error
            raise InputError(f"The registry {self._path} cannot be read: {cause}. Check the path.") from None
        if not stat.S_ISREG(found.st_mode):
            raise InputError(f"The registry {self._path} is not a file. Give a CSV, xlsx or JSON file.")
        state = (found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino)
        return _digest(VERSION, unicodedata.unidata_version, state)

    def _file(self, stamp: str) -> Path:
        return self._folder / f"{self._slot}-{stamp}.db"

    def _index(self, stamp: str) -> IndexFile | None:
        """None if the file changed while it was read."""
        if self._open and self._open[0] == stamp:
            return self._open[1]
        self._disconnect()
        if self._refused and self._refused[0] == stamp:
            raise InputError(self._refused[1])
        if not self._file(stamp).exists() and not self._build(stamp):
            return None
        self._open = stamp, IndexFile(self._file(stamp))
        return self._open[1]

    def _build(self, stamp: str) -> bool:
        from filelock import FileLock

        from youju.entities.registry import read_registry

        self._folder.mkdir(parents=True, exist_ok=True)
        unfinished = self._folder / f"{self._slot}.part"
        with FileLock(self._folder / f"{self._slot}.lock"):
            if self._file(stamp).exists():
                return True
            logger.info("Indexing %s", self._path)
            unfinished.unlink(missing_ok=True)
            try:
                write_index(unfinished, read_registry(self._config))
                if self._stamp() != stamp:
                    return False
                for older in self._folder.glob(f"{self._slot}-*.db"):
                    with suppress(OSError):  # on Windows, while another process reads it
                        older.unlink()
                unfinished.replace(self._file(stamp))
            except InputError as error:
                self._refused = stamp, str(error)
                raise
            finally:
                unfinished.unlink(missing_ok=True)
        return True

    def _disconnect(self) -> None:
        if self._open:
            self._open[1].close()
        self._open = None


def _digest(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:16]
