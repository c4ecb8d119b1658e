import threading

import numpy as np
import pytest
from sources.folders import Folder, paths, search

from youju.config import Config
from youju.errors import UnavailableError
from youju.models.embedding import open_embedder

DOCS = {
    "a.md": "A refund is paid within seven days of the return.",
    "b.md": "The server listens on port 8000 unless told otherwise.",
    "c.md": "Passwords must be changed every three months.",
    "d.md": "The office is closed on public holidays.",
}
ABOUT_REFUNDS = "退货后一周内可以收到退款"


class Watched:
    """The real model, with a record of what it embeds, a gate to hold it up and a switch to break it."""

    def __init__(self, model):
        self.model, self.identity = model, model.identity
        self.texts, self.gate, self.down = [], threading.Event(), False
        self.gate.set()

    def embed(self, texts):
        self.gate.wait()
        if self.down:
            raise UnavailableError("The endpoint is down.")
        self.texts += texts
        return self.model.embed(texts)


@pytest.fixture(scope="module")
def model():
    return open_embedder("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", Config())


@pytest.fixture
def embedder(model):
    return Watched(model)


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path, DOCS)


def finished(source):
    assert source.update(wait_for_vectors=True).vectors.state == "ready"
    return source.snapshot()


def test_a_chinese_query_finds_an_english_document(folder, embedder):
    assert search(folder.source().snapshot(), ABOUT_REFUNDS) == []
    events = []
    corpus = finished(folder.source(embedder, events.append))
    assert paths(search(corpus, ABOUT_REFUNDS, 1)) == ["a.md"]
    assert paths(search(corpus, "密码每季度要更换", 1)) == ["c.md"]
    assert paths(search(corpus, "8000", 1)) == paths(corpus.containing("8000", 5)) == ["b.md"]
    assert (events[-1].stage, events[-1].done, events[-1].total) == ("embedding", 4, 4)


def test_a_check_does_not_wait_for_vectors(folder, embedder):
    embedder.gate.clear()
    source = folder.source(embedder)
    early = source.snapshot()
    assert paths(search(early, "refund")) == ["a.md"]
    assert "only 0 of 4 chunks" in source.warnings()[0]
    embedder.gate.set()
    assert finished(source).version != early.version
    assert (search(early, ABOUT_REFUNDS), source.warnings()) == ([], [])


def test_an_edit_embeds_only_what_changed(folder, embedder):
    source = folder.source(embedder)
    finished(source)
    embedder.texts.clear()
    folder.write("a.md", "Parcels travel by rail.")
    (folder.path / "b.md").rename(folder.path / "ports.md")
    corpus = finished(source)
    assert embedder.texts == ["Parcels travel by rail."]
    assert "refund" not in repr(search(corpus, ABOUT_REFUNDS))
    assert paths(search(corpus, "服务器的默认端口", 1)) == ["ports.md"]


def test_progress_outlives_the_process(folder, embedder, model):
    def embed_once(texts):
        embedder.down = bool(embedder.texts)
        return Watched.embed(embedder, texts)

    embedder.embed = embed_once
    first, later = folder.source(embedder), Watched(model)
    assert 0 < first.update(wait_for_vectors=True).vectors.done < len(DOCS)
    first.close()
    version = finished(folder.source(later)).version
    assert sorted(embedder.texts + later.texts) == sorted(DOCS.values())
    assert folder.source(later).snapshot().version == version


def test_words_alone_serve_while_the_model_is_down(folder, embedder):
    source, by_words = folder.source(embedder), folder.source().snapshot()
    corpus = finished(source)
    embedder.down = True
    assert paths(search(corpus, "refund")) == ["a.md"]
    assert corpus.version == source.snapshot().version == by_words.version
    assert source.warnings() == ["docs: searched by word alone. The endpoint is down."]
    embedder.down = False
    assert paths(search(finished(source), ABOUT_REFUNDS, 1)) == ["a.md"]


def test_another_model_gets_vectors_of_its_own(folder, embedder, model):
    other = Watched(model)
    other.identity = "other"
    assert finished(folder.source(embedder)).version != finished(folder.source(other)).version
    assert sorted(other.texts) == sorted(DOCS.values())


def test_a_model_that_changes_its_width_under_one_name_gets_new_vectors(folder, embedder, model):
    finished(folder.source(embedder))
    embedder.embed = lambda texts: np.tile(model.embed(texts), 2) / np.float32(2**0.5)
    source = folder.source(embedder)
    assert paths(search(source.snapshot(), "refund")) == ["a.md"]
    assert paths(search(finished(source), ABOUT_REFUNDS, 1)) == ["a.md"]


def test_damaged_vectors_are_made_again(folder, embedder):
    version = finished(folder.source(embedder)).version
    [file] = folder.state.rglob("*.sqlite")
    file.write_bytes(b"not a database" * 100)
    assert finished(folder.source(embedder)).version == version
