"""DeBERTa's disentangled attention: two more terms in each score, which depend on how far apart the tokens are."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from youju.models.architecture import Architecture
from youju.models.graph import Graph, Value
from youju.models.weights import Floats, Weights


class RelativePositions:
    def __init__(self, graph: Graph, architecture: Architecture, weights: Weights) -> None:
        self._graph = graph
        self._architecture = architecture
        self._reach = architecture.max_relative_positions
        if self._reach < 1:
            self._reach = architecture.max_position_embeddings
        self._span = architecture.position_buckets if architecture.position_buckets > 0 else self._reach
        self._length = graph.op("Shape", Graph.INPUT, start=1, end=2)

        self._embeddings = weights["encoder.rel_embeddings.weight"][: 2 * self._span]
        if "layer_norm" in architecture.norm_rel_ebd:
            centred = self._embeddings - self._embeddings.mean(axis=-1, keepdims=True)
            normal = centred / np.sqrt(centred.var(axis=-1, keepdims=True) + architecture.layer_norm_eps)
            self._embeddings = normal * weights["encoder.LayerNorm.weight"] + weights["encoder.LayerNorm.bias"]

    def content_to_position(self, queries: Value, weight: Floats, bias: Floats, *, first_only: bool) -> Value:
        """[i, j] is query i times the key of the distance i - j."""
        if first_only:
            return self._graph.dot_rows(queries, self._project(self._from_first, weight, bias))
        return self._skew(self._graph.dot_rows(queries, self._project(self._falling, weight, bias)))

    def position_to_content(self, keys: Value, weight: Floats, bias: Floats, *, first_only: bool) -> Value:
        """[i, j] is key j times the query of the distance i - j."""
        graph = self._graph
        if first_only:
            products = graph.op("Mul", keys, self._project(self._from_first, weight, bias))
            by_key = graph.op("ReduceSum", products, graph.integers(-1))
        else:
            by_key = self._skew(graph.dot_rows(keys, self._project(self._rising, weight, bias)))
        return graph.op("Transpose", by_key, perm=[0, 1, 3, 2])

    @cached_property
    def _rising(self) -> Value:
        """The embedding rows of the distances from -length to length - 1."""
        return self._middle(self._rows())

    @cached_property
    def _falling(self) -> Value:
        """The embedding rows of the distances from length down to 1 - length."""
        return self._middle(self._rows()[::-1])

    @cached_property
    def _from_first(self) -> Value:
        """The embedding rows of the distances from 0 down to 1 - length."""
        return self._graph.slice(self._falling, 0, start=self._length)

    def _rows(self) -> NDArray[np.int64]:
        """Each possible distance's row. Near distances have a row each; far ones share rows, on a log scale."""
        longest = self._architecture.max_tokens
        distances = np.arange(-longest, longest + 1)
        if self._architecture.position_buckets > 0:
            near = self._span // 2
            ratios = np.maximum(np.abs(distances), near).astype(np.float32) / near
            far = np.ceil(np.log(ratios) / np.log(np.float32((self._reach - 1) / near)) * (near - 1)) + near
            distances = np.where(np.abs(distances) <= near, distances, np.sign(distances) * far)
        return np.clip(distances + self._span, 0, 2 * self._span - 1).astype(np.int64)

    def _middle(self, rows: NDArray[np.int64]) -> Value:
        graph = self._graph
        centre = graph.integers(len(rows) // 2)
        start, stop = graph.op("Sub", centre, self._length), graph.op("Add", centre, self._length)
        return graph.slice(graph.constant(rows), 0, start, stop)

    def _project(self, rows: Value, weight: Floats, bias: Floats) -> Value:
        """[head, distance, size]. The projection does not depend on the text, so it is done here, once."""
        table = (self._embeddings @ weight.T + bias).reshape(2 * self._span, -1, self._architecture.head_size)
        return self._graph.op("Gather", self._graph.constant(table.swapaxes(0, 1)), rows, axis=1)

    def _skew(self, scores: Value) -> Value:
        """Turns [token, distance] into [token, token]: out[i, j] = scores[i, length - i + j].

        Reading the same memory in rows that are one shorter shifts each row by one, far faster than a gather.
        """
        graph = self._graph
        flat = graph.slice(graph.reshape(scores, 0, 0, -1), 2, start=self._length)
        shape = graph.op("Concat", graph.integers(0, 0), self._length, graph.integers(-1), axis=0)
        return graph.slice(graph.op("Reshape", flat, shape), 3, stop=self._length)
