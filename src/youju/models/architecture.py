"""What a checkpoint's config.json says, and whether Youju can run it."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from youju.errors import UnavailableError
from youju.models.checkpoint import CONFIG, read_json

Activation = Literal["gelu", "gelu_new", "gelu_pytorch_tanh", "relu", "tanh"]


class Architecture(BaseModel, frozen=True):
    """Names and defaults are those of transformers."""

    model_type: Literal["deberta-v2", "bert", "roberta", "xlm-roberta"]
    hidden_size: int
    num_attention_heads: int
    num_hidden_layers: int
    max_position_embeddings: int
    layer_norm_eps: float
    hidden_act: Activation = "gelu"
    pad_token_id: int = 1
    position_embedding_type: Literal["absolute"] = "absolute"
    id2label: dict[int, str] = {}

    # DeBERTa only.
    relative_attention: bool = False
    position_biased_input: bool = True
    pos_att_type: list[str] | str | None = None
    share_att_key: bool = False
    position_buckets: int = -1
    max_relative_positions: int = -1
    norm_rel_ebd: str = "none"
    conv_kernel_size: int = 0
    conv_groups: int = 1
    conv_act: Activation = "tanh"
    pooler_hidden_act: Activation = "gelu"

    @property
    def is_deberta(self) -> bool:
        return self.model_type == "deberta-v2"

    @property
    def first_position(self) -> int:
        """RoBERTa counts positions from just after its padding token."""
        return self.pad_token_id + 1 if "roberta" in self.model_type else 0

    @property
    def max_tokens(self) -> int:
        return self.max_position_embeddings - self.first_position

    @property
    def head_size(self) -> int:
        return self.hidden_size // self.num_attention_heads

    @property
    def position_terms(self) -> list[str]:
        """Which of DeBERTa's content-to-position and position-to-content terms join the attention scores."""
        return [term for term in ("c2p", "p2c") if term in (self.pos_att_type or ())]


def read_architecture(folder: Path) -> Architecture:
    try:
        return Architecture.model_validate(read_json(folder / CONFIG))
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"])) or "its content"
        found = "missing" if problem["type"] == "missing" else repr(problem["input"])
        raise UnavailableError(
            f"in {folder / CONFIG}, {key} is {found}, which Youju cannot run; "
            "name a DeBERTa-v2/v3, BERT, RoBERTa or XLM-RoBERTa checkpoint"
        ) from error
