from contextlib import closing

import pytest

from youju.store.ledger import Ledger


@pytest.fixture
def path(tmp_path):
    return tmp_path / "youju.db"


@pytest.fixture
def ledger(path):
    with closing(Ledger(f"sqlite:///{path}")) as ledger:
        yield ledger
