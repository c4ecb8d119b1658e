"""The ways in which a value is altered on its way into a call, one kind to a module."""
