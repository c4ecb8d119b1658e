"""A loaded model: its tokenizer and its graph."""

from pathlib import Path

import numpy as np
from tokenizers import Encoding, Tokenizer, Truncation

from youju.models.architecture import read_architecture
from youju.models.checkpoint import TOKENIZER, Checkpoint
from youju.models.session import open_session
from youju.models.weights import Floats, Weights
from youju.text.surrogates import encodable

# Bounds the tokenizer's work on a huge text. No model's window holds this many characters.
MAX_CHARACTERS = 50_000

_TOKEN_TYPES = "embeddings.token_type_embeddings.weight"
_POSITIONS = "embeddings.position_embeddings.weight"


class Encoder:
    """Runs one text at a time, from any thread. On a CPU a batch gains little, and padding would shift the results."""

    def __init__(self, checkpoint: Checkpoint, graph: Path, threads: int | None) -> None:
        self.folder = checkpoint.folder
        self.architecture = read_architecture(checkpoint.folder)
        # The tokenizer comes first: the session then reuses the memory that compiling it has freed.
        self._tokenizer = Tokenizer.from_file(checkpoint.folder / TOKENIZER).compile()
        self._session = open_session(graph, threads)
        self._weights = None if checkpoint.is_onnx else Weights(checkpoint.weights)

    def tokenize(self, *texts: str, limit: int | None = None) -> Encoding:
        """Encodes a text or a pair. To keep within `limit` tokens, only the first text is cut."""
        clean = [encodable(text[:MAX_CHARACTERS]) for text in texts]
        return self._tokenizer.encode(
            clean if len(clean) > 1 else clean[0],
            encode_special_tokens=True,  # A "[SEP]" in a document is text, not the start of the hypothesis.
            padding=None,
            truncation=Truncation(limit, strategy="only_first") if limit else None,
        )

    def run(self, tokens: Encoding) -> Floats:
        """A classifier's logits, or else a vector per token."""
        inputs = self._session.get_inputs()
        if self._weights:
            feed = {inputs[0].name: self._look_up(tokens, self._weights)[None]}
        else:
            given = {
                "input_ids": tokens.ids,
                "attention_mask": tokens.attention_mask,
                "token_type_ids": tokens.type_ids,
            }
            feed = {
                wanted.name: np.array([given[wanted.name]], np.int32 if "int32" in wanted.type else np.int64)
                for wanted in inputs
                if wanted.name in given
            }
        return np.asarray(self._session.run(None, feed)[0][0], np.float32)

    def _look_up(self, tokens: Encoding, weights: Weights) -> Floats:
        vectors = weights.rows("embeddings.word_embeddings.weight", tokens.ids)
        if self.architecture.position_biased_input:
            first = self.architecture.first_position
            vectors = vectors + weights.rows(_POSITIONS, range(first, first + len(tokens)))
        if _TOKEN_TYPES in weights:
            types = weights[_TOKEN_TYPES]
            vectors = vectors + types[np.minimum(tokens.type_ids, len(types) - 1)]
        return vectors
