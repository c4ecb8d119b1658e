"""OpenTelemetry spans, through its API alone. Without an SDK they cost nothing, not even an import."""

import sys
from contextlib import AbstractContextManager
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from opentelemetry.trace import Span, Tracer, TracerProvider


def span_for(kind: str) -> "AbstractContextManager[Span] | None":
    # Whoever has set up an SDK has imported the API. Another thread may be importing it now.
    get_provider = getattr(sys.modules.get("opentelemetry.trace"), "get_tracer_provider", None)
    tracer = _tracer(get_provider()) if get_provider else None
    if tracer is None:
        return None
    # An exception's message may quote the user.
    return tracer.start_as_current_span(f"youju.{kind}", record_exception=False, set_status_on_exception=False)


def mark_failed(span: "Span", error: type[BaseException]) -> None:
    from opentelemetry.trace import StatusCode

    span.set_attribute("error.type", error.__name__)
    span.set_status(StatusCode.ERROR)


@lru_cache(maxsize=1)
def _tracer(provider: "TracerProvider") -> "Tracer | None":
    from opentelemetry.trace import NoOpTracerProvider, ProxyTracerProvider

    return None if isinstance(provider, NoOpTracerProvider | ProxyTracerProvider) else provider.get_tracer("youju")
