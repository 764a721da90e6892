"""Tells a process's threads which centres have new results, so that one result does not wake them for all."""

import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator

# Announcements can be lost, so every centre is looked at this often all the same.
POLL_S = 2.0

Due = Callable[[str], bool]
"""Whether a centre is worth looking at now."""


class News:
    def __init__(self, poll_s: float = POLL_S) -> None:
        self._poll_s = poll_s
        self._changed = threading.Condition()
        self._told: Counter[str] = Counter()

    def tell(self, centre: str) -> None:
        with self._changed:
            self._told[centre] += 1
            self._changed.notify_all()

    def rounds(self, stop: threading.Event) -> Iterator[Due]:
        """Yields at once, then at each announcement or poll. What is told during a round starts the next."""
        seen: Counter[str] = Counter()
        next_poll = time.monotonic()
        while not stop.is_set():
            with self._changed:
                if self._told == seen:
                    self._changed.wait(next_poll - time.monotonic())
                fresh, seen = self._told - seen, self._told.copy()
            if time.monotonic() >= next_poll:
                next_poll = time.monotonic() + self._poll_s
                yield lambda _: True
            else:
                yield fresh.__contains__
