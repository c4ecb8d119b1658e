"""Remembers answers for a while, on a Redis server that replicas share."""

import logging
import math
import time
from collections.abc import Callable
from functools import cached_property
from typing import Any

from youju.config.stores import server_name
from youju.errors import UnavailableError, require_extra

logger = logging.getLogger(__name__)

_PREFIX = "youju:answer:1:"
_TIMEOUT_SECONDS = 0.25
_PAUSE_SECONDS = 5
_LONGEST_TTL = 10 * 365 * 86400


class RedisCache:
    """A cache that fails by missing. After a failure the server is left alone for a while, so it costs no waiting."""

    def __init__(self, url: str, ttl: float, *, clock: Callable[[], float] = time.monotonic) -> None:
        self.name = server_name(url)
        self._url = url
        self._milliseconds = math.ceil(min(ttl, _LONGEST_TTL) * 1000)
        self._clock = clock
        self._paused_until = -math.inf
        self._is_down = False

    def get(self, key: str) -> str | None:
        found = self._forgiving("GET", _PREFIX + key) if self._milliseconds else None
        return found.decode("utf-8", "replace") if isinstance(found, bytes) else None

    def put(self, key: str, value: str) -> None:
        if self._milliseconds:
            self._forgiving("SET", _PREFIX + key, value, "PX", self._milliseconds)

    def probe(self) -> None:
        """Raises UnavailableError unless an answer could be stored."""
        self._ask("SET", _PREFIX + "probe", "", "PX", 1000)

    def close(self) -> None:
        if client := vars(self).pop("_client", None):
            client.close()

    @cached_property
    def _client(self) -> Any:
        from redis import Redis
        from redis.backoff import NoBackoff
        from redis.retry import Retry

        timeouts = {"socket_timeout": _TIMEOUT_SECONDS, "socket_connect_timeout": _TIMEOUT_SECONDS}
        return Redis.from_url(self._url, retry=Retry(NoBackoff(), 0), **timeouts)

    def _ask(self, *command: str | int) -> object:
        redis = require_extra("redis", "redis")
        try:
            return self._client.execute_command(*command)
        except (redis.RedisError, OSError, ValueError, TypeError) as error:  # the last two: an option in the URL
            raise UnavailableError(
                f"The cache {self.name} cannot be used: {str(error).rstrip('.')}. "
                "Check that Redis is running, and that cache.url names it rightly."
            ) from error

    def _forgiving(self, *command: str | int) -> object:
        if self._clock() < self._paused_until:
            return None
        try:
            answer = self._ask(*command)
        except UnavailableError as error:
            if not self._is_down:
                logger.warning("Going on without the result cache. %s", error)
            self._paused_until, self._is_down = self._clock() + _PAUSE_SECONDS, True
            return None
        self._is_down = False
        return answer
