"""Something that the screen will not do, told in the reader's language."""

from arrs.errors import ArrsError
from arrs_review.words import say


class RefusalError(ArrsError):
    """`word` names its sentence in words.toml, which gives the cause and the cure."""

    def __init__(self, word: str, status: int = 400, **details: object) -> None:
        super().__init__(say(f"refused.{word}", "en", **details), "")
        self.word, self.status, self.details = word, status, details
