"""A registry as one SQLite file, written once and then only read."""

import math
import sqlite3
from array import array
from collections import defaultdict
from collections.abc import Iterable
from contextlib import closing
from itertools import islice
from pathlib import Path
from zlib import crc32

from youju.entities.codes import credit_code_in, number_in
from youju.entities.likeness import pieces
from youju.entities.names import normalised, spellings
from youju.entities.report import Entity
from youju.entities.resolver import MOST_HOLDERS

VERSION = 1
_BUCKETS = 1 << 19  # pieces are hashed, so that building takes bounded memory whatever the alphabet
_BATCH = 5000
_MOST_POSTINGS = 2_000_000
_SHORTLIST = 100
_SCHEMA = f"""
PRAGMA journal_mode = OFF;
PRAGMA user_version = {VERSION};
CREATE TABLE entities (number INTEGER PRIMARY KEY, record TEXT NOT NULL);
CREATE TABLE names (number INTEGER PRIMARY KEY, key TEXT NOT NULL, entity INTEGER NOT NULL);
CREATE TABLE identifiers (key TEXT NOT NULL, entity INTEGER NOT NULL);
CREATE TABLE postings (bucket INTEGER PRIMARY KEY, names BLOB NOT NULL);
CREATE TABLE sizes (pieces_of_each_name BLOB NOT NULL);
"""
_HOLDING = """
SELECT record FROM entities WHERE number IN (
    SELECT entity FROM names WHERE key = :key UNION ALL SELECT entity FROM identifiers WHERE key = :key LIMIT :most
) ORDER BY number
"""
_NUMBER_MARK = "\t"  # no key holds one, so an id's bare number is found only when it is asked for


def write_index(path: Path, entities: Iterable[Entity]) -> None:
    postings: dict[int, array[int]] = defaultdict(lambda: array("I"))
    sizes = bytearray()
    numbered = enumerate(entities)
    with closing(sqlite3.connect(path)) as database:
        database.executescript(_SCHEMA)
        while batch := list(islice(numbered, _BATCH)):
            names, identifiers = [], []
            for number, entity in batch:
                name_keys, identifier_keys = _keys(entity)
                identifiers += [(key, number) for key in identifier_keys]
                for key in name_keys:
                    place, buckets = len(sizes), _buckets(key)
                    names.append((place, key, number))
                    sizes.append(min(len(buckets), 255))
                    for bucket in buckets:
                        postings[bucket].append(place)
            records = ((number, entity.model_dump_json(exclude_defaults=True)) for number, entity in batch)
            database.executemany("INSERT INTO entities VALUES (?, ?)", records)
            database.executemany("INSERT INTO names VALUES (?, ?, ?)", names)
            database.executemany("INSERT INTO identifiers VALUES (?, ?)", identifiers)
        rows = ((bucket, postings.pop(bucket).tobytes()) for bucket in sorted(postings))
        database.executemany("INSERT INTO postings VALUES (?, ?)", rows)
        database.execute("INSERT INTO sizes VALUES (?)", (sizes,))
        database.execute("CREATE INDEX names_by_key ON names (key)")
        database.execute("CREATE INDEX identifiers_by_key ON identifiers (key)")
        database.commit()


def _keys(entity: Entity) -> tuple[list[str], set[str]]:
    """Those of its names, and those of its identifiers. None comes twice."""
    names, identifiers = set(), set()
    for on, text in spellings(entity):
        if on in ("id", "code"):
            identifiers.add(normalised(text))
            if not text.isalnum() and (code := credit_code_in(text)):
                identifiers.add(normalised(code))
        else:
            names.add(normalised(text))
    if number := number_in(entity.id):
        identifiers.add(_NUMBER_MARK + number)
    return sorted(names - {""}), identifiers - names - {""}


def _buckets(key: str) -> set[int]:
    return {crc32(piece.encode()) % _BUCKETS for piece in pieces(key)}


class IndexFile:
    """For one thread at a time. A damaged file raises sqlite3.Error or ValueError."""

    def __init__(self, path: Path) -> None:
        uri = f"{path.absolute().as_uri()}?mode=ro&immutable=1"
        self._database = sqlite3.connect(uri, uri=True, check_same_thread=False)
        self._sizes: bytes | None = None

    def holding(self, key: str) -> list[Entity]:
        rows = self._database.execute(_HOLDING, {"key": key, "most": MOST_HOLDERS})
        return [Entity.model_validate_json(record) for (record,) in rows]

    def near(self, key: str) -> list[Entity]:
        places = self._sharing_most_with(key)
        rows = self._database.execute(
            f"""SELECT record FROM entities WHERE number IN (
                SELECT entity FROM names WHERE number IN ({", ".join("?" * len(places))})
                UNION ALL SELECT entity FROM identifiers WHERE key IN (?, ?) LIMIT ?)""",
            (*places, key, _NUMBER_MARK + key.lstrip("0"), 2 * _SHORTLIST),
        )
        return [Entity.model_validate_json(record) for (record,) in rows]

    def _sharing_most_with(self, key: str) -> list[int]:
        """The names with the most of the key's pieces. A rare piece counts for more, and a long name for less."""
        import numpy as np

        if self._sizes is None:
            (self._sizes,) = self._database.execute("SELECT * FROM sizes").fetchone()
        sizes = np.frombuffer(self._sizes, np.uint8)
        buckets = sorted(_buckets(key))
        rarest_first = self._database.execute(
            f"SELECT bucket FROM postings WHERE bucket IN ({', '.join('?' * len(buckets))}) ORDER BY length(names)",
            buckets,
        ).fetchall()
        weights, read = np.zeros(len(sizes), np.float32), 0
        for bucket in rarest_first:
            (blob,) = self._database.execute("SELECT names FROM postings WHERE bucket = ?", bucket).fetchone()
            places = np.frombuffer(blob, np.uint32)
            weights[places] += math.log(1 + len(sizes) / len(places))
            if (read := read + len(places)) > _MOST_POSTINGS:
                break
        found = np.flatnonzero(weights > 0)
        if len(found) > _SHORTLIST:
            ranks = weights[found] / np.sqrt(sizes[found].astype(np.float32) + len(buckets))
            found = found[np.argpartition(-ranks, _SHORTLIST)[:_SHORTLIST]]
        return [int(place) for place in found]

    def close(self) -> None:
        self._database.close()
