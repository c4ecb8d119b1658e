"""HTTP for one API source. It is asynchronous since only cancelling can end an answer that arrives a byte at a time."""

import asyncio
import logging
import ssl
import threading
from concurrent.futures import Future
from contextlib import aclosing

import httpx2

from youju.config.sources import SourceConfig
from youju.errors import UnavailableError
from youju.sources.api import request

_THREAD = "youju-api"
_MOST_REDIRECTS = 3
_ADVICE = {401: "; check its credentials", 403: "; check its credentials", 404: "; check its `url`"}

# The library logs each address whole, key and claim included, and the headers of each answer.
for _logger in ("httpx2", "httpcore2.http11"):
    logging.getLogger(_logger).addFilter(lambda record: record.threadName != _THREAD)


class Transfers:
    """Requests run side by side on one thread, and share connections. No error repeats the address or the answer."""

    def __init__(self, config: SourceConfig) -> None:
        self._config = config
        self._client: httpx2.AsyncClient | None = None
        self._loop = asyncio.new_event_loop()
        self._closing = asyncio.Event()
        threading.Thread(target=self._run, name=_THREAD, daemon=True).start()

    def start(self, query: str, seconds: float) -> Future[bytes]:
        """The answer's body, decompressed, or else an UnavailableError within `seconds`."""
        return asyncio.run_coroutine_threadsafe(self._in_time(query, seconds), self._loop)

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._closing.set)

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._until_closed())

    async def _until_closed(self) -> None:
        await self._closing.wait()
        if self._client:
            await self._client.aclose()

    async def _in_time(self, query: str, seconds: float) -> bytes:
        try:
            async with asyncio.timeout(seconds):
                return await self._fetch(query)
        except TimeoutError:
            reason = too_slow(seconds)
        except httpx2.ConnectError as error:
            reason = "its certificate is not trusted" if _is_untrusted(error) else "it cannot be reached"
        except httpx2.DecodingError:
            reason = "its answer cannot be decompressed"
        except (httpx2.LocalProtocolError, httpx2.InvalidURL, ValueError, TypeError):
            reason = "the request cannot be written; check its `url`, `headers` and `body`"
        except (httpx2.HTTPError, OSError, ImportError) as error:  # ImportError: a kind of proxy that needs a package
            reason = f"the connection failed ({type(error).__name__})"
        raise UnavailableError(reason)

    async def _fetch(self, query: str) -> bytes:
        config = self._config
        if self._client is None:
            self._client = httpx2.AsyncClient(timeout=None, headers={"Accept": "application/json"})
        outgoing = self._client.build_request(
            config.method, request.address(config, query), headers=config.headers, json=request.body(config, query)
        )
        for _ in range(_MOST_REDIRECTS + 1):
            async with aclosing(await self._client.send(outgoing, stream=True)) as response:
                if response.next_request is None:
                    return await self._read(response)
            if _origin(response.next_request.url) != _origin(outgoing.url):
                raise UnavailableError("it redirects to another host, port or scheme; give the final address as `url`")
            if response.next_request.method != outgoing.method:
                raise UnavailableError("it redirects in a way that drops the body; give the final address as `url`")
            outgoing = response.next_request
        raise UnavailableError(f"it redirects more than {_MOST_REDIRECTS} times")

    async def _read(self, response: httpx2.Response) -> bytes:
        status = response.status_code
        if not response.is_success:
            raise UnavailableError(f"it answered HTTP {status}{_ADVICE.get(status, '')}")
        data = bytearray()
        # The library decompresses in bounded pieces, so a small answer that unpacks to gigabytes is never held.
        async for piece in response.aiter_bytes():
            data += piece
            if len(data) > self._config.max_bytes:
                limit = f"{self._config.max_bytes:,} bytes"
                raise UnavailableError(f"its answer is over {limit}; ask for fewer records, or raise `max_bytes`")
        return b"[]" if status == httpx2.codes.NO_CONTENT else bytes(data)


def too_slow(seconds: float) -> str:
    return f"it did not answer within {round(seconds, 2):g} s"


def _origin(url: httpx2.URL) -> tuple[str, str, int | None]:
    return url.scheme, url.host, url.port


def _is_untrusted(error: BaseException | None) -> bool:
    while error and not isinstance(error, ssl.SSLCertVerificationError):
        error = error.__cause__ or error.__context__
    return error is not None
