"""What goes wrong between the proxy and a server behind it."""

from youju.errors import UnavailableError


class UpstreamLost(UnavailableError):  # noqa: N818
    """No answer came. If the request `was_sent`, the server may have acted on it all the same."""

    def __init__(self, cause: str, was_sent: bool) -> None:
        super().__init__(cause)
        self.cause = cause
        self.was_sent = was_sent


def reason(error: BaseException) -> str:
    """The first real error in a task group's wrapping, in words."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error).partition("\n")[0].rstrip(".") or type(error).__name__
