"""The `arrs` command. Each subcommand imports its services when it runs, so that start-up stays short."""

import sys

import typer

from arrs.errors import ArrsError
from arrs_cli import card, profile, reference

app = typer.Typer(
    help="Reads train recording strips and drivers' cards into checked journeys.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
app.add_typer(profile.app, name="profile")
app.add_typer(card.app, name="card")
app.add_typer(reference.app, name="reference")


def main() -> None:
    try:
        app()
    except ArrsError as error:
        print(f"arrs: {error}", file=sys.stderr)
        sys.exit(1)
