"""`arrs card`"""

import typer

app = typer.Typer(help="Print blank cards and train their reader.", no_args_is_help=True)
