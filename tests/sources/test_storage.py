"""The index on disk, under damage and under other processes."""

import subprocess
import sys
from contextlib import contextmanager

import pytest
from sources.folders import Folder, files_read, paths, search, texts

from youju.errors import UnavailableError
from youju.sources import storage

FILES = 12

# Prints each event, and stops before one file until it is sent a line.
INDEXER = """
import sys
from pathlib import Path
from youju.config import SourceConfig
from youju.sources import indexing
from youju.sources.files import FileSource

docs, state, stop_at, checkpoint = sys.argv[1:]
indexing.CHECKPOINT_SECONDS = float(checkpoint)

def report(event):
    if event.stage == "waiting":
        print("waiting", flush=True)
    elif event.done == int(stop_at):
        print("stopped", flush=True)
        input()

print(FileSource(SourceConfig(name="docs", path=docs), Path(state)).update(progress=report).version)
"""


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path, {f"{number:02}.md": f"Shard {number} is up." for number in range(FILES)})


@contextmanager
def indexer(folder, stop_at=-1, checkpoint=60):
    command = [sys.executable, "-c", INDEXER, folder.path, folder.state, str(stop_at), str(checkpoint)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8") as process:
        try:
            yield process
        finally:
            process.kill()


def assert_whole(corpus):
    assert sorted(paths(search(corpus, "shard", 100))) == [f"{number:02}.md" for number in range(FILES)]
    assert corpus.size == corpus.frequency("shard") == FILES


def test_a_second_process_waits_and_takes_up_the_first_ones_work(folder):
    with indexer(folder, stop_at=5) as first:
        assert first.stdout.readline() == "stopped\n"
        with indexer(folder, stop_at=0) as second:
            assert second.stdout.readline() == "waiting\n"
            version = first.communicate("\n")[0]
            assert second.communicate("\n")[0] == version
    corpus = folder.source().snapshot()
    assert corpus.version == version.strip()
    assert_whole(corpus)


def test_a_long_wait_ends_with_a_message(folder, monkeypatch):
    monkeypatch.setattr(storage, "LOCK_WAIT_SECONDS", 0.1)
    with indexer(folder, stop_at=0) as other:
        assert other.stdout.readline() == "stopped\n"
        with pytest.raises(UnavailableError, match="Another process has been indexing"):
            folder.source().snapshot()


@pytest.mark.parametrize(("checkpoint", "left"), [(60, FILES), (0, FILES - 5)])
def test_a_kill_in_mid_index_costs_only_the_work_since_the_last_checkpoint(folder, checkpoint, left):
    folder.source().snapshot()
    for number in range(FILES):
        folder.write(f"{number:02}.md", f"Shard {number} is down.")
    with indexer(folder, stop_at=5, checkpoint=checkpoint) as killed:
        assert killed.stdout.readline() == "stopped\n"
    events = []
    corpus = folder.source(on_progress=events.append).snapshot()
    assert_whole(corpus)
    assert (search(corpus, "up"), len(files_read(events))) == ([], left)


def test_another_process_commit_is_seen(folder):
    events = []
    source = folder.source(on_progress=events.append)
    source.snapshot()
    folder.write("03.md", "Shard 3 is down.")
    with indexer(folder) as other:
        other.communicate()
    events.clear()
    assert (texts(search(source.snapshot(), "down")), events) == (["Shard 3 is down."], [])


def test_an_interrupt_leaves_the_index_usable(folder):
    def interrupt(event):
        if event.done == 5:
            raise KeyboardInterrupt

    source = folder.source()
    with pytest.raises(KeyboardInterrupt):
        source.update(progress=interrupt)
    assert_whole(source.snapshot())


DAMAGE = {
    "emptied": lambda data: b"",
    "cut short": lambda data: data[: len(data) // 2],
    "overwritten": lambda data: b"\xff" * 8 + data[8:],
    "other JSON": lambda data: b"[]",
    "deleted": None,
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("pattern", ["meta.json", ".managed.json", "*.store", "*.idx", "*.term"])
def test_a_damaged_index_is_rebuilt(folder, pattern, damage):
    folder.source().update()
    files = list(folder.state.rglob(pattern))
    assert files
    for file in files:
        data = file.read_bytes()
        file.unlink()
        if DAMAGE[damage]:
            file.write_bytes(DAMAGE[damage](data))
    assert_whole(folder.source().snapshot())


def test_an_index_of_another_format_is_rebuilt(folder, monkeypatch):
    version, events = folder.source().snapshot().version, []
    monkeypatch.setattr(storage, "format_version", lambda: "next")
    corpus = folder.source(on_progress=events.append).snapshot()
    assert_whole(corpus)
    assert len(files_read(events)) == FILES
    assert corpus.version != version
