"""The errors that users see. Each message names the cause and the next move."""


class YoujuError(Exception):
    """Base of every error that Youju raises on purpose."""


class InputError(YoujuError):
    """The caller's input cannot be used as it is."""


class ConfigError(InputError):
    """The configuration cannot be used as it is."""


class UnavailableError(YoujuError):
    """Something that a check needs (a model, a source, an endpoint) is not there, so nothing was checked."""
