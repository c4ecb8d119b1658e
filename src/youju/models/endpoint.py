"""The connection to the user's OpenAI-compatible endpoint."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from youju.config import LlmConfig
from youju.errors import UnavailableError

if TYPE_CHECKING:
    from openai import OpenAI


class Endpoint:
    def __init__(self, config: LlmConfig) -> None:
        self._config = config

    @property
    def address(self) -> str:
        """The base URL without its scheme, credentials or query: fit for a report."""
        return self._config.base_url.split("://")[-1].partition("?")[0].rpartition("@")[2].rstrip("/")

    @contextmanager
    def use(self) -> Iterator[OpenAI]:
        """The client. Whatever goes wrong with it comes out as UnavailableError."""
        try:
            yield self._client
        except UnavailableError:
            raise
        except Exception as error:  # A server that is only nearly compatible breaks the client in many ways.
            cause = str(error)
            if self._config.api_key:
                cause = cause.replace(self._config.api_key, "***")
            raise UnavailableError(
                f"the llm endpoint {self.address} failed ({' '.join(cause.split())[:300]}); "
                "check that it is running, and base_url, model, api_key and timeout under llm in config.yaml"
            ) from error

    @cached_property
    def _client(self) -> OpenAI:
        try:
            import openai
        except ImportError as error:
            raise UnavailableError(
                'the llm endpoint needs the openai package; run pip install ".[llm]" in your clone of Youju'
            ) from error
        return openai.OpenAI(
            base_url=self._config.base_url,
            api_key=self._config.api_key or "none",
            timeout=self._config.timeout,
            max_retries=0,
        )
