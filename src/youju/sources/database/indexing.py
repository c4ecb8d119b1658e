"""Bringing an index into line with a database. Each row stands in it as a file would."""

import json
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from youju.sources.documents import chunks_of, digest
from youju.sources.readers.outline import Document, Outline
from youju.sources.readers.records import RecordField, add_record
from youju.sources.readers.tables import is_number
from youju.sources.storage import FileRecord, Manifest, StoredIndex
from youju.text.values.declarations import declared_unit

if TYPE_CHECKING:
    from youju.sources.database.reading import Reading

_SUMMARY = ""
"""The manifest's entry for the reading itself. No row has this path."""
_NO_STAMP = (0, 0, 0, 0)


class Summary(NamedTuple):
    read_at: datetime
    """When the reading began: no row is older than this."""
    seconds: float
    rows: int
    warnings: tuple[str, ...]


def summary_of(manifest: Manifest) -> Summary | None:
    if (record := manifest.files.get(_SUMMARY)) is None:
        return None
    began, ended, rows, _ = record.stamp
    return Summary(datetime.fromtimestamp(began / 1e9, UTC), (ended - began) / 1e9, rows, record.warnings)


def synchronise(
    index: StoredIndex, source: str, reading: "Reading", folder: Path, step: Callable[[int, int], None], *, anew: bool
) -> None:
    """Index the rows that changed (`anew`: all), in one commit: half a reading would mix two moments."""
    began, now = time.time_ns(), datetime.now(UTC)
    # Indexing is far slower than fetching. Rows wait on disk, so that the database's transaction is short.
    with tempfile.TemporaryFile(dir=folder) as spool:
        total = 0
        for row in reading.rows():
            spool.write(json.dumps(row).encode("ascii") + b"\n")
            total += 1
            step(0, total)
        spool.seek(0)
        gone = set(index.manifest.files)
        seen: Counter[str] = Counter()
        for done, line in enumerate(spool, start=1):
            table, key, cells = json.loads(line)
            path = f"{table}[{key}]"
            seen[path] += 1
            path += f" #{seen[path]}" if seen[path] > 1 else ""
            gone.discard(path)
            version, known = digest(line), index.manifest.files.get(path)
            if anew or known is None or known.version != version:
                chunks = chunks_of(_document(table, cells), source, path, version, now)
                index.put(path, FileRecord(_NO_STAMP, version), chunks)
            step(done, total)
    for path in gone:
        index.remove(path)
    index.put(_SUMMARY, FileRecord((began, time.time_ns(), total, 0), warnings=tuple(reading.warnings)), [])
    index.commit()


def _document(table: str, cells: list[list[str]]) -> Document:
    outline = Outline()
    fields = [RecordField(name, _with_unit(name, value), f"{name}: {value}", None) for name, value in cells]
    add_record(outline, fields, None, [table])
    return outline.finish()


def _with_unit(column: str, value: str) -> str:
    """A column may declare one, as 营收（万元） does."""
    unit = declared_unit(column)
    return value + unit if unit and is_number(value) else value
