"""The judge: does a premise entail a hypothesis, contradict it, or neither?"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from youju.config import ModelsConfig
from youju.errors import UnavailableError
from youju.models.download import DownloadListener
from youju.models.local import Job, LocalModel, ModelStatus

if TYPE_CHECKING:
    from tokenizers import Encoding

    from youju.models.encoder import Encoder
    from youju.models.weights import Floats

LABELS = ("entailment", "neutral", "contradiction")

_JOB = Job("the judge model", classifies=True)
_ENGLISH_JOB = Job("the English judge model", classifies=True)


class Entailment:
    """Nothing is imported, read or downloaded until it is needed.

    With `wait=False`, the download and the graph build run in the background, and `logits` raises
    UnavailableError until they are done.
    """

    def __init__(
        self,
        config: ModelsConfig,
        *,
        english: bool = False,
        wait: bool = True,
        on_download: DownloadListener | None = None,
    ) -> None:
        name, job = (config.english_judge, _ENGLISH_JOB) if english and config.english_judge else (config.judge, _JOB)
        self._model = LocalModel(name, job, config, wait=wait, on_download=on_download)

    @property
    def identity(self) -> str:
        """Name, revision and precision. Loads nothing; raises UnavailableError until the model is first prepared."""
        return self._model.identity

    @property
    def is_provided(self) -> bool:
        """Whether the graph is known to be there. Unlike `status`, it reads no file."""
        return self._model.is_provided

    def status(self) -> ModelStatus:
        """Never downloads."""
        return self._model.status()

    def prepare(self) -> None:
        """Downloads, builds and loads the model; with `wait=False`, only starts to."""
        self._model.prepare()

    def provide(self) -> None:
        """Downloads and builds the model, but does not load it. With `wait=False`, raises until that is done."""
        self._model.provide()

    def await_build(self, seconds: float) -> None:
        self._model.await_build(seconds)

    def logits(self, pairs: Sequence[tuple[str, str]]) -> Floats:
        """A row of log-probabilities for each (premise, hypothesis), in the order of LABELS.

        A premise that is too long loses its end. A hypothesis that is too long raises UnavailableError.
        """
        import numpy as np

        if not pairs:
            return np.zeros((0, len(LABELS)), np.float32)
        with self._model.use() as encoder:
            columns = _label_columns(encoder)
            tokenized = [_tokenize(encoder, premise, hypothesis) for premise, hypothesis in pairs]
            rows = np.stack([encoder.run(tokens)[columns] for tokens in tokenized])
            if rows.shape != (len(pairs), len(LABELS)) or not np.isfinite(rows).all():
                raise ValueError("its output is not three finite logits")
        log_probabilities: Floats = rows - np.logaddexp.reduce(rows, axis=1, keepdims=True)
        return log_probabilities


def _label_columns(encoder: Encoder) -> list[int]:
    columns = {label.lower(): column for column, label in encoder.architecture.id2label.items()}
    if set(columns) != set(LABELS):
        raise UnavailableError(
            f"the model in {encoder.folder} has the labels [{', '.join(columns)}], so it cannot judge; "
            f"under models in config.yaml, name a checkpoint whose id2label names {', '.join(LABELS)}"
        )
    return [columns[label] for label in LABELS]


def _tokenize(encoder: Encoder, premise: str, hypothesis: str) -> Encoding:
    from youju.models.encoder import MAX_CHARACTERS

    window = encoder.architecture.max_tokens
    room = window * 3 // 4  # A verdict on a mere stump of the premise would mean nothing.
    if len(hypothesis) > MAX_CHARACTERS or len(encoder.tokenize(hypothesis)) > room:
        raise UnavailableError(f"the claim is longer than the {room} tokens that the judge model reads; split it up")
    return encoder.tokenize(premise, hypothesis, limit=window)
