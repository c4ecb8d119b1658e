import numpy as np
import pytest

from youju.models.graph import Graph
from youju.models.session import open_session


@pytest.mark.parametrize("width", [15, 96, 768])
@pytest.mark.parametrize("shape", ["ordinary", "one huge value", "one huge token", "all equal", "zeros"])
def test_an_8_bit_layer_stays_close_for_every_token(tmp_path, width, shape):
    random = np.random.default_rng(0)
    weight, tokens = random.standard_normal((64, width), np.float32), random.standard_normal((1, 8, width), np.float32)
    match shape:
        case "one huge value":
            tokens[..., 3] = 30
        case "one huge token":
            tokens[:, 0] *= 1000
        case "all equal":  # The largest products, which would overflow a 16-bit sum.
            tokens[:], weight[:] = 1, 1
        case "zeros":
            tokens[:, 0], weight[0] = 0, 0
    graph = Graph(tmp_path / "graph.onnx", "int8")
    graph.save([1, "tokens", width], graph.linear(Graph.INPUT, weight, np.zeros(64, np.float32)))
    (found,) = open_session(tmp_path / "graph.onnx", threads=1).run(None, {Graph.INPUT: tokens})
    exact = tokens @ weight.T
    assert (np.linalg.norm(found - exact, axis=-1) <= 0.04 * np.linalg.norm(exact, axis=-1)).all()
