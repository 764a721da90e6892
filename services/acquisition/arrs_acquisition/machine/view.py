"""What the operator sees while the machine runs."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text


class View:
    """A line for each thing that happened, and on a terminal a last line for what is under way."""

    def __init__(self) -> None:
        self._console = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)

    def say(self, line: str) -> None:
        self._console.print(line)

    @contextmanager
    def doing(self, what: str) -> Iterator[Callable[[str], None]]:
        """Gives a function that says how far it has got."""
        with self._console.status(Text(what), refresh_per_second=4) as status:
            yield lambda so_far: status.update(Text(f"{what}  {so_far}"))
