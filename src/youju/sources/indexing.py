"""Bringing an index into line with the files."""

import logging
import time
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from youju.errors import InputError
from youju.sources.documents import chunks_of, digest, load, parse
from youju.sources.status import Progress
from youju.sources.storage import FileRecord, StoredIndex
from youju.sources.walk import Listing, Stamp, cannot_open, wait_out_tick

CHECKPOINT_SECONDS = 10.0
"""The most work that a kill can undo."""

_log = logging.getLogger(__name__)


def synchronise(
    index: StoredIndex, source: str, listing: Listing, progress: Callable[[Progress], None], *, refresh: bool
) -> None:
    """Read what is new or changed, drop what is gone, and commit. `refresh` reads every file again."""
    known = index.manifest.files
    for path in list(known) if refresh else known.keys() - listing.stamps.keys():
        index.remove(path)
    changed = [path for path, stamp in listing.stamps.items() if path not in known or known[path].stamp != stamp]
    # What kept a file from being opened may have passed without a trace in its stamp.
    retried = [path for path, record in known.items() if not record.version and record.stamp == listing.stamps[path]]
    for path in retried:
        _index_file(index, source, path, Path(listing.locations[path]), listing.stamps[path])
    committed = time.monotonic()
    for done, path in enumerate(changed):
        progress(Progress(source, "reading", done, len(changed), path))
        _index_file(index, source, path, Path(listing.locations[path]), listing.stamps[path])
        if time.monotonic() - committed >= CHECKPOINT_SECONDS:
            index.commit()
            committed = time.monotonic()
    index.commit()
    if changed:
        progress(Progress(source, "reading", len(changed), len(changed)))


def _index_file(index: StoredIndex, source: str, path: str, location: Path, stamp: Stamp) -> None:
    known = index.manifest.files.get(path)
    wait_out_tick(stamp)
    try:
        data = load(location)
    except (OSError, InputError) as error:
        record = FileRecord(stamp, skipped=cannot_open(error) if isinstance(error, OSError) else str(error))
        if record != known:
            index.put(path, record, [])
        return
    version = digest(data)
    if known and known.version == version:
        index.restamp(path, stamp)
        return
    try:
        document = parse(data, location)
    except InputError as error:
        index.put(path, FileRecord(stamp, version, skipped=str(error)), [])
    except Exception as error:  # one odd file must not cost the user the whole folder
        _log.debug("Reading %s failed", path, exc_info=True)
        index.put(path, FileRecord(stamp, version, skipped=f"reading it failed ({type(error).__name__})"), [])
    else:
        chunks = chunks_of(document, source, path, version, datetime.now(UTC))
        index.put(path, FileRecord(stamp, version, warnings=tuple(document.warnings)), chunks)
