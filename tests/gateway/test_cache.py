import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from youju.store.cache import ResultCache


@pytest.fixture
def path(tmp_path):
    return tmp_path / "state" / "cache.db"


@pytest.mark.parametrize(("age", "expected"), [(0, "answer"), (59, "answer"), (60, None), (-5, None)])
def test_an_answer_lasts_for_the_ttl(path, age, expected):
    with closing(ResultCache(path, 60, clock=lambda: 1000)) as cache:
        cache.put("key", "answer")
    with closing(ResultCache(path, 60, clock=lambda: 1000 + age)) as cache:
        assert (cache.get("key"), cache.get("other")) == (expected, None)


def test_the_oldest_answers_make_room(path):
    with closing(ResultCache(path, 60, max_bytes=100_000)) as cache:
        for number in range(300):
            cache.put(str(number), "x" * 5000)
        assert (cache.get("0"), cache.get("299")) == (None, "x" * 5000)
    assert path.stat().st_size < 130_000


@pytest.mark.parametrize("keep", [0, 100, 5000], ids=["no header", "header only", "cut short"])
def test_a_damaged_file_is_replaced(path, keep):
    with closing(ResultCache(path, 60)) as cache:
        cache.put("key", "answer")
    path.write_bytes(path.read_bytes()[:keep] + b"\xa5" * 20_000)
    with closing(ResultCache(path, 60)) as cache:
        assert cache.get("key") is None
        cache.put("key", "again")
        assert cache.get("key") == "again"


def test_a_place_that_cannot_be_written_only_misses(path):
    path.parent.write_text("a file, where the folder should be", encoding="utf-8")
    with closing(ResultCache(path, 60)) as cache:
        cache.put("key", "answer")
        assert cache.get("key") is None


def test_a_locked_file_loses_one_write_and_nothing_else(path):
    with closing(ResultCache(path, 60)) as cache:
        cache.put("old", "kept")
        with closing(sqlite3.connect(path)) as other:
            other.execute("BEGIN IMMEDIATE")
            cache.put("new", "lost")
        assert (cache.get("old"), cache.get("new")) == ("kept", None)


WRITER = """
import pathlib, sys
from youju.store.cache import ResultCache
cache = ResultCache(pathlib.Path(sys.argv[1]), 60)
for number in range(100):
    cache.put(f"{sys.argv[2]}{number}", f"{sys.argv[2]}{number}")
"""


def test_threads_and_processes_share_one_file(path):
    with closing(ResultCache(path, 60)) as cache, ThreadPoolExecutor(4) as pool:
        cache.put("first", "first")
        writers = [subprocess.Popen([sys.executable, "-c", WRITER, path, name]) for name in "ab"]
        list(pool.map(lambda number: cache.put(f"c{number}", f"c{number}"), range(100)))
        assert [writer.wait() for writer in writers] == [0, 0]
        keys = [f"{name}{number}" for name in "abc" for number in range(100)]
        answers = {key: answer for key in keys if (answer := cache.get(key))}
    assert all(key == answer for key, answer in answers.items())
    assert len(answers) > 270  # A write may be given up when the file stays busy.
