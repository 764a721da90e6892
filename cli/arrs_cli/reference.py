"""`arrs reference`"""

import typer

app = typer.Typer(help="Inspect rail reference data.", no_args_is_help=True)
