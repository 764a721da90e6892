"""What the commands share in talking to a person."""

import getpass
import sys
from collections.abc import Iterable
from enum import StrEnum
from typing import Literal, TypeVar

from arrs.errors import ArrsError

T = TypeVar("T")


class Language(StrEnum):
    FR = "fr"
    EN = "en"

    @property
    def code(self) -> Literal["fr", "en"]:
        return "fr" if self is Language.FR else "en"


def complain(error: ArrsError, subject: str = "arrs") -> None:
    print(f"{subject}: {error}", file=sys.stderr, flush=True)


def say(line: str) -> None:
    print(line, flush=True)


def progress(items: Iterable[T], total: int, doing: str) -> Iterable[T]:
    """A bar on a terminal. Elsewhere each item's own line shows the progress."""
    if total < 2 or not (sys.stdout.isatty() and sys.stderr.isatty()):
        return items
    from rich.progress import track

    return track(items, doing, total=total, transient=True)


def user() -> str:
    """Who is named in the record of an act. A container's user may have no name."""
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "admin"
