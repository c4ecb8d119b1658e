"""The errors that users see. Each message names the cause and the next move."""

from importlib import import_module
from types import ModuleType


class YoujuError(Exception):
    """Base of every error that Youju raises on purpose."""


class InputError(YoujuError):
    """The caller's input cannot be used as it is."""


class ConfigError(InputError):
    """The configuration cannot be used as it is."""


class UnavailableError(YoujuError):
    """Something that a check needs (a model, a source, an endpoint) is not there, so nothing was checked."""


def require_extra(module: str, extra: str) -> ModuleType:
    """Import a module that comes with one of Youju's extras, or say how to install it."""
    try:
        return import_module(module)
    except ImportError as error:
        raise UnavailableError(
            f'This needs the {module} package. Run pip install ".[{extra}]" in your clone of Youju.'
        ) from error


class BusyError(YoujuError):
    """There is no room for the call now. Nothing was done, so it can be made again."""

    def __init__(self, message: str, retry_after: int = 1) -> None:
        super().__init__(message)
        self.retry_after = retry_after
