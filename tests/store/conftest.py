from contextlib import closing

import pytest

from youju.store.ledger import Ledger


@pytest.fixture
def path(tmp_path):
    return tmp_path / "youju.db"


@pytest.fixture
def url(new_store_url):
    return new_store_url()


@pytest.fixture
def either_ledger(url):
    with closing(Ledger(url)) as ledger:
        yield ledger


@pytest.fixture
def ledger(path):
    with closing(Ledger(f"sqlite:///{path}")) as ledger:
        yield ledger
