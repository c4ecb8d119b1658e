"""The settings in config.yaml."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Speed = Literal["fast", "standard", "deep"]
Precision = Literal["auto", "fp32", "int8"]

DEFAULT_JUDGE = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
DEFAULT_THRESHOLD = 0.75


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)


class SourceConfig(Section):
    name: str = Field(min_length=1)
    type: Literal["local_directory", "file"] = "local_directory"
    path: Path
    file_types: tuple[str, ...] | None = None
    """Suffixes to read. Absent: every kind that Youju can read."""
    embedding_model: str | None = None
    """A hub name, a folder, or a model of the llm endpoint. Absent: word search alone."""


class ModelsConfig(Section):
    judge: str = DEFAULT_JUDGE
    """A hub name, a folder, or a ready ONNX file."""
    precision: Precision = "auto"
    threads: int | None = Field(default=None, ge=1)


class CacheConfig(Section):
    enabled: bool = True
    ttl: float = Field(default=86400, ge=0)
    """Seconds."""
    backend: Literal["sqlite"] = "sqlite"


class ServerConfig(Section):
    host: str = "127.0.0.1"
    port: int = Field(default=8321, ge=1, le=65535)


class LlmConfig(Section):
    base_url: str = Field(pattern=r"^https?://\S+$")
    model: str | None = None
    """The chat model. Absent: the endpoint serves embeddings only."""
    api_key: str | None = Field(default=None, repr=False)
    timeout: float = Field(default=30, gt=0)


class Config(Section):
    version: Literal[1] = 1
    knowledge_sources: tuple[SourceConfig, ...] = ()
    models: ModelsConfig = ModelsConfig()
    cache: CacheConfig = CacheConfig()
    server: ServerConfig = ServerConfig()
    llm: LlmConfig | None = None
