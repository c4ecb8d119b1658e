"""The lists under data/."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def data(name: str) -> dict[str, Any]:
    return tomllib.loads(files("youju.policy.sql").joinpath("data", f"{name}.toml").read_text(encoding="utf-8"))


@cache
def words(*keys: str) -> frozenset[str]:
    return frozenset(word for key in keys for word in data("words")[key])


def first_words() -> frozenset[str]:
    """Every word that a statement can start with."""
    return words("reads", "writes", "explains", "inspections", "others")
