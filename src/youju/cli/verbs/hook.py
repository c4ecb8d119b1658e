"""youju hook: the verb's help. A real call is taken by `youju.cli.main`, before typer is imported."""

from typing import Annotated

import typer

from youju.cli.options import ConfigDir
from youju.hooks import command


def hook(
    agent: Annotated[str, typer.Argument(metavar=command.AGENT, help="The agent whose event is on stdin.")],
    config_dir: ConfigDir = None,
) -> None:
    """Answer a coding agent's hook event. `youju init --hooks` installs it."""
    raise typer.Exit(command.run(["hook", agent, *([f"--config-dir={config_dir}"] if config_dir else [])]))
