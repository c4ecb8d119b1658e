"""What goes wrong between the proxy and a server behind it."""

from youju.errors import UnavailableError


class UpstreamLost(UnavailableError):
    """No answer came. If the request `was_sent`, the server may have acted on it all the same."""

    def __init__(self, cause: str, was_sent: bool) -> None:
        super().__init__(cause)
        self.cause = cause
        self.was_sent = was_sent
