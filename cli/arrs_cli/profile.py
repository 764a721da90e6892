"""`arrs profile`"""

import typer

app = typer.Typer(help="Describe a centre's own strip paper.", no_args_is_help=True)
