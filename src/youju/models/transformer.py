"""The arithmetic of BERT, RoBERTa and DeBERTa, as an ONNX graph.

The graph takes one text as [1, token, size], its tokens already looked up. So there is no padding and no mask.
"""

from pathlib import Path
from typing import Literal

import numpy as np

from youju.models.architecture import Activation, Architecture
from youju.models.graph import Graph, Value
from youju.models.relative_positions import RelativePositions
from youju.models.weights import Floats, Weights

_ACTIVATIONS: dict[Activation, str] = {
    "gelu": "Gelu",
    "gelu_new": "FastGelu",
    "gelu_pytorch_tanh": "FastGelu",
    "relu": "Relu",
    "tanh": "Tanh",
}


def write_transformer(
    file: Path, architecture: Architecture, weights: Weights, precision: Literal["fp32", "int8"], *, classify: bool
) -> None:
    """The graph gives [1, label] if it is to `classify`, else each token's vector."""
    graph = Graph(file, precision)
    transformer = _Transformer(graph, architecture, weights)
    embedded = x = transformer.embed(Graph.INPUT)
    for layer in range(architecture.num_hidden_layers):
        # A classifier reads the first token alone, so the last layer need not work out the others.
        first_only = classify and layer > 0 and layer == architecture.num_hidden_layers - 1
        x = transformer.layer(x, f"encoder.layer.{layer}", first_only=first_only)
        if layer == 0 and architecture.conv_kernel_size > 0:
            x = transformer.convolve(embedded, x)
    graph.save([1, "tokens", "size"], transformer.classify(x) if classify else x)


class _Transformer:
    def __init__(self, graph: Graph, architecture: Architecture, weights: Weights) -> None:
        self._graph = graph
        self._architecture = architecture
        self._weights = weights
        relative = architecture.relative_attention and architecture.position_terms
        self._positions = RelativePositions(graph, architecture, weights) if relative else None

    def embed(self, x: Value) -> Value:
        graph = self._graph
        if "embeddings.embed_proj.weight" in self._weights:
            x = graph.op("MatMul", x, graph.constant(self._weights["embeddings.embed_proj.weight"].T))
        scale, shift = map(graph.constant, self._parameters("embeddings.LayerNorm"))
        return graph.op("LayerNormalization", x, scale, shift, epsilon=self._architecture.layer_norm_eps)

    def layer(self, x: Value, name: str, *, first_only: bool) -> Value:
        kept = self._graph.slice(x, 1, stop=1) if first_only else x
        attended = self._attend(kept, x, f"{name}.attention.self", first_only=first_only)
        attended = self._linear(attended, f"{name}.attention.output.dense")
        x = self._add_and_norm(attended, kept, f"{name}.attention.output.LayerNorm")
        wide = self._activate(self._linear(x, f"{name}.intermediate.dense"), self._architecture.hidden_act)
        return self._add_and_norm(self._linear(wide, f"{name}.output.dense"), x, f"{name}.output.LayerNorm")

    def convolve(self, embedded: Value, x: Value) -> Value:
        """DeBERTa-v2 runs a convolution over the embeddings beside its first layer."""
        graph, architecture = self._graph, self._architecture
        mixed = graph.op(
            "Conv",
            graph.op("Transpose", embedded, perm=[0, 2, 1]),
            *map(graph.constant, self._parameters("encoder.conv.conv")),
            pads=[(architecture.conv_kernel_size - 1) // 2] * 2,
            group=architecture.conv_groups,
        )
        mixed = self._activate(graph.op("Transpose", mixed, perm=[0, 2, 1]), architecture.conv_act)
        return self._add_and_norm(mixed, x, "encoder.conv.LayerNorm")

    def classify(self, x: Value) -> Value:
        graph, architecture = self._graph, self._architecture
        is_roberta = "roberta" in architecture.model_type
        pooler, output = ("classifier.dense", "classifier.out_proj") if is_roberta else ("pooler.dense", "classifier")
        first = graph.reshape(graph.slice(x, 1, stop=1), 1, -1)
        pooled = graph.linear(first, *self._parameters(pooler), exact=True)
        pooled = self._activate(pooled, architecture.pooler_hidden_act if architecture.is_deberta else "tanh")
        return graph.linear(pooled, *self._parameters(output), exact=True)

    def _attend(self, askers: Value, x: Value, name: str, *, first_only: bool) -> Value:
        graph, architecture = self._graph, self._architecture
        suffix = "_proj" if architecture.is_deberta else ""
        # Scaling the query's weights here saves scaling every score at run time.
        scale = (architecture.head_size * (1 + len(architecture.position_terms))) ** -0.5
        queries = self._split_heads(self._linear(askers, f"{name}.query{suffix}", scale))
        keys = self._split_heads(self._linear(x, f"{name}.key{suffix}"))
        values = self._split_heads(self._linear(x, f"{name}.value{suffix}"))

        scores = graph.dot_rows(queries, keys)
        own = "" if architecture.share_att_key else "pos_"
        if self._positions and "c2p" in architecture.position_terms:
            projection = self._parameters(f"{name}.{own}key_proj")
            term = self._positions.content_to_position(queries, *projection, first_only=first_only)
            scores = graph.op("Add", scores, term)
        if self._positions and "p2c" in architecture.position_terms:
            projection = self._parameters(f"{name}.{own}query_proj", scale)
            term = self._positions.position_to_content(keys, *projection, first_only=first_only)
            scores = graph.op("Add", scores, term)

        mixed = graph.op("MatMul", graph.op("Softmax", scores, axis=-1), values)
        return graph.reshape(graph.op("Transpose", mixed, perm=[0, 2, 1, 3]), 0, 0, architecture.hidden_size)

    def _split_heads(self, x: Value) -> Value:
        heads = self._graph.reshape(x, 0, 0, self._architecture.num_attention_heads, self._architecture.head_size)
        return self._graph.op("Transpose", heads, perm=[0, 2, 1, 3])

    def _linear(self, x: Value, name: str, scale: float = 1) -> Value:
        return self._graph.linear(x, *self._parameters(name, scale))

    def _activate(self, x: Value, activation: Activation) -> Value:
        return self._graph.op(_ACTIVATIONS[activation], x)

    def _add_and_norm(self, x: Value, residual: Value, name: str) -> Value:
        scale, shift = map(self._graph.constant, self._parameters(name))
        epsilon = self._architecture.layer_norm_eps
        return self._graph.op("SkipLayerNormalization", x, residual, scale, shift, epsilon=epsilon)

    def _parameters(self, name: str, scale: float = 1) -> tuple[Floats, Floats]:
        factor = np.float32(scale)
        return self._weights[f"{name}.weight"] * factor, self._weights[f"{name}.bias"] * factor
