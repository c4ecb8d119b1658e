"""The data files of this package. A pattern is compiled when first needed, since most texts need none."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def tables(name: str) -> dict[str, Any]:
    return tomllib.loads(files("youju.masking").joinpath(f"{name}.toml").read_text(encoding="utf-8"))


@cache
def pattern(file: str, table: str, key: str) -> re.Pattern[str]:
    return re.compile(tables(file)[table][key], re.ASCII)
