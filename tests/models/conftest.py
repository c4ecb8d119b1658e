import pytest
from models.tiny import write_checkpoint


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("YOUJU_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def folder(tmp_path, cache):
    """A tiny DeBERTa-v3 checkpoint, with an empty cache for its graph."""
    return write_checkpoint(tmp_path / "model")
