"""A folder of documents to edit, and plain ways to ask about it."""

from youju.config import SourceConfig
from youju.sources.corpus import Query
from youju.sources.files import FileSource
from youju.text.terms import index_terms


class Folder:
    def __init__(self, base, files=None):
        self.path = base / "docs"
        self.state = base / "state"
        self.path.mkdir(parents=True)
        for name, content in (files or {}).items():
            self.write(name, content)

    def write(self, name, content):
        file = self.path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode("utf-8"))
        return file

    def source(self, embedder=None, on_progress=None, **settings):
        config = SourceConfig(**{"name": "docs", "path": self.path} | settings)
        return FileSource(config, self.state, embedder, on_progress)


def search(corpus, text, limit=10):
    return corpus.search(Query(text, dict.fromkeys(index_terms(text), 1.0)), limit)


def paths(chunks):
    return [chunk.path for chunk in chunks]


def texts(chunks):
    return [segment.text for chunk in chunks for segment in chunk.segments if segment.kind != "heading"]


def files_read(events):
    return [event.path for event in events if event.path]
