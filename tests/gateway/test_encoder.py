import json
from contextlib import closing

import numpy as np
import pytest

from youju.config import DEFAULT_SCANNER
from youju.errors import UnavailableError
from youju.gateway.core import Gateway
from youju.gateway.encoder import ScannerEncoder


@pytest.mark.usefixtures("encoder_is_downloaded")
@pytest.mark.parametrize(("name", "is_loaded"), [(DEFAULT_SCANNER, True), ("nobody/nothing", False)])
def test_a_warm_up_loads_the_encoder_only_if_it_is_there(config_dir, monkeypatch, name, is_loaded):
    config = {"models": {"judge": "./gone", "scanner": name}}
    (config_dir / "config.yaml").write_text(json.dumps(config), encoding="utf-8")
    loaded = []
    monkeypatch.setattr("youju.gateway.core.in_background", lambda work: work())
    monkeypatch.setattr(ScannerEncoder, "try_out", lambda encoder: loaded.append(encoder.name))
    with closing(Gateway(patience=5)) as gateway:
        gateway.warm_up()
    assert loaded == [name] * is_loaded


def test_an_encoder_of_another_width_is_refused():
    class Wide:
        def embed(self, texts):
            return np.ones((len(texts), 768), np.float32)

    with pytest.raises(UnavailableError, match="must be a copy of"):
        ScannerEncoder("other/model", Wide()).try_out()
