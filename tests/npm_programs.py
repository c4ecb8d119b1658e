"""Finds Node and the npm packages that `.ci/run` installs, or skips the test that needs them."""

import json
import os
import shutil
import subprocess
from functools import cache
from pathlib import Path

import pytest

_TOOLS = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "youju-ci"
_PINS = Path(__file__).parent / "proxy" / "npm-packages.txt"
_OLDEST_NODE = 22


@cache
def _node():
    for program in filter(None, (shutil.which("node", path=_TOOLS / "node" / "bin"), shutil.which("node"))):
        version = subprocess.run([program, "--version"], capture_output=True, text=True, check=True).stdout
        if int(version.lstrip("v").split(".")[0]) >= _OLDEST_NODE:
            return program
    return None


def npm_program(name):
    """The command that runs `@modelcontextprotocol/NAME`, at its pinned version."""
    package = f"@modelcontextprotocol/{name}"
    pinned = dict(pin.rsplit("@", 1) for pin in _PINS.read_text(encoding="utf-8").split())[package]
    folder = _TOOLS / "npm" / "node_modules" / package
    manifest = folder / "package.json"
    if _node() is None:
        pytest.skip(f"Node {_OLDEST_NODE} or later is not on PATH; .ci/run installs it")
    if not manifest.exists() or json.loads(manifest.read_bytes())["version"] != pinned:
        pytest.skip(f"{package}@{pinned} is not in {_TOOLS / 'npm'}; .ci/run installs it")
    return [_node(), str(folder / "dist" / "index.js")]
