"""All commands as one Typer application, for running them inside a process."""

from awkwardly.cli.commands import application

app = application()
