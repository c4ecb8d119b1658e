"""Labelled claims with their evidence, and a judge that remembers its answers between runs."""

import itertools
import json
import sqlite3
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from youju.config import ModelsConfig, SourceConfig
from youju.models.judges import Judges
from youju.models.weights import Floats
from youju.sources.corpus import Corpus
from youju.sources.evidence import from_texts
from youju.sources.files import FileSource


@dataclass(frozen=True, eq=False)
class Row:
    set_name: str
    family: str
    """Sets about the same documents are left out of a fit together."""
    statement: str
    label: str
    corpus: Corpus

    @property
    def is_true(self) -> bool:
        return self.label == "supported"


def read_set(file: Path, corpora: dict[str, Path], state: Path, limit: int) -> list[Row]:
    """At most `limit` rows, true and false ones in turn."""
    lines = [json.loads(line) for line in file.read_text(encoding="utf-8").split("\n") if line]
    sides = ([line for line in lines if (line["label"] == "supported") is side] for side in (True, False))
    taken = [line for pair in itertools.zip_longest(*sides) for line in pair if line][:limit]
    return [
        Row(
            file.stem,
            line.get("corpus", file.stem),
            line["statement"],
            line["label"],
            from_texts(line["evidence"]) if "evidence" in line else _indexed(corpora[line["corpus"]], state),
        )
        for line in taken
    ]


@cache
def _indexed(path: Path, state: Path) -> Corpus:
    return FileSource(SourceConfig(name=path.name, path=path), state).snapshot()


class RememberingJudges(Judges):
    def __init__(self, state: Path, threads: int | None) -> None:
        super().__init__(ModelsConfig(threads=threads))
        self.prepare()
        self._memory = sqlite3.connect(state / "logits.db", timeout=60, isolation_level=None)
        self._memory.execute("CREATE TABLE IF NOT EXISTS logits (question PRIMARY KEY, answer)")

    def logits(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        return np.array([self._remembered(pair) for pair in pairs], np.float32)

    def _remembered(self, pair: tuple[str, str]) -> list[float]:
        question = json.dumps([self.identity, *pair])
        known = self._memory.execute("SELECT answer FROM logits WHERE question = ?", (question,)).fetchone()
        answer: list[float] = json.loads(known[0]) if known else super().logits([pair])[0].tolist()
        if not known:
            self._memory.execute("INSERT OR REPLACE INTO logits VALUES (?, ?)", (question, json.dumps(answer)))
        return answer
