"""Takes each cassette that is copied into a folder, once it is whole. The folder is only ever read.

A cassette is known by its files' names, sizes and times. If they change after it was taken, it is taken
again, and the service makes that a new revision.
"""

import hashlib
import os
import shutil
import time
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from arrs.cassettes import SCAN_SUFFIXES, CassetteFolder, open_folder
from arrs.errors import InputError
from arrs.files import printable
from arrs.images import decoding, open_image
from arrs.pages import count_pages, read_pages
from arrs.v1.cassette_pb2 import Origin
from arrs_acquisition.machine.sender import Sender
from arrs_acquisition.machine.spool import Spool
from arrs_acquisition.machine.view import View

POLL_S = 1
# A cassette that lacks a part waits this many times longer: it takes minutes to scan the rest by hand.
INCOMPLETE_FACTOR = 20
# What browsers and file transfer programs call a file until it is whole.
PARTIAL_SUFFIXES = {".part", ".partial", ".filepart", ".crdownload", ".tmp"}


@dataclass
class _Seen:
    key: str
    since: float
    complaint: str = ""
    spoilt: bool = False
    """Looking again is no use until it changes."""


class HotFolder:
    def __init__(
        self, folder: Path, settle_s: float, origin: Origin, spool: Spool, sender: Sender, view: View
    ) -> None:
        if not folder.is_dir():
            raise InputError(f"{folder} is not a folder", "Give the folder into which cassettes are copied")
        self._folder, self._settle_s, self._origin = folder, settle_s, origin
        self._spool, self._sender, self._view = spool, sender, view
        self._seen: dict[Path, _Seen] = {}
        self._reachable = True

    def watch(self) -> None:
        self._view.say(f"Watching {self._folder} for cassettes, one folder each. Ctrl-C stops.")
        while True:
            self.look(time.monotonic())
            time.sleep(POLL_S)

    def look(self, now: float) -> None:
        """Stillness is timed on our own clock: a copy keeps its source's times, and a share has its own."""
        try:
            paths = sorted(path for path in self._folder.iterdir() if not path.name.startswith("."))
        except OSError as error:
            if self._reachable:
                self._view.say(f"{self._folder} cannot be read ({error.strerror}). Waiting for it.")
            self._reachable = False
            return
        before, self._seen, self._reachable = self._seen, {}, True
        for path in paths:
            key = _key(path)
            seen = self._seen[path] = (
                before[path] if path in before and before[path].key == key else _Seen(key, now)
            )
            if now - seen.since >= self._settle_s and not seen.spoilt and not self._spool.has_taken(key):
                try:
                    self._consider(path, seen, now - seen.since)
                except InputError as error:
                    seen.spoilt = True
                    self._tell(path, seen, f"not taken. {error}")
                except OSError as error:
                    self._tell(path, seen, f"cannot be copied yet ({error.strerror})")

    def _consider(self, path: Path, seen: _Seen, still_s: float) -> None:
        if not path.is_dir():
            if path.suffix.lower() in SCAN_SUFFIXES:
                raise InputError("It lies loose", "Put each cassette's scans in a folder of their own")
            return None
        if partial := [file.name for file in path.iterdir() if _is_partial(file)]:
            return self._tell(path, seen, f"waiting for {printable(partial[0])} to be copied")
        scans = open_folder(path)
        sides = sum(map(count_pages, scans.cards))
        lacking = "strip" if not scans.strips else "card" if not sides else "card's other side" * (sides % 2)
        if lacking and still_s < INCOMPLETE_FACTOR * self._settle_s:
            return self._tell(
                path, seen, f"waiting {INCOMPLETE_FACTOR * self._settle_s:g} s for its {lacking}"
            )
        return self._take(path, scans, seen.key)

    def _take(self, path: Path, scans: CassetteFolder, key: str) -> None:
        files = [scan.stat() for scan in scans.strips + scans.cards]
        self._sender.wait_for_room(sum(file.st_size for file in files))
        origin = Origin()
        origin.CopyFrom(self._origin)
        origin.label = scans.label
        origin.scan_time.FromDatetime(datetime.fromtimestamp(max(file.st_mtime for file in files), UTC))
        with self._spool.draft() as draft:
            strips, cards = (
                tuple(Path(shutil.copyfile(scan, draft / printable(scan.name))) for scan in part)
                for part in (scans.strips, scans.cards)
            )
            copy = CassetteFolder(scans.label, strips, cards)
            _decode(copy)
            if _key(path) == key:
                self._view.say(f"{scans.label}  taken")
                self._spool.add(key, copy, origin)

    def _tell(self, path: Path, seen: _Seen, complaint: str) -> None:
        if complaint != seen.complaint:
            self._view.say(printable(f"{path.name}  {complaint}"))
        seen.complaint = complaint


def _key(path: Path) -> str:
    try:
        files = [(file.name, file.stat()) for file in sorted(path.iterdir()) if _counts(file)]
    except OSError:  # Not a folder, or changing under us.
        files = []
    state = [(name, stat.st_size, stat.st_mtime_ns) for name, stat in files]
    return hashlib.sha256(os.fsencode(path.name) + ascii(state).encode()).hexdigest()[:20]


def _counts(file: Path) -> bool:
    return file.suffix.lower() in SCAN_SUFFIXES or _is_partial(file)


def _is_partial(file: Path) -> bool:
    """rsync's is like .strip.jpg.Ab12Cd."""
    hidden_copy = file.name.startswith(".") and Path(file.stem).suffix.lower() in SCAN_SUFFIXES
    return hidden_copy or file.suffix.lower() in PARTIAL_SUFFIXES


def _decode(scans: CassetteFolder) -> None:
    """A copy that has stalled lies still too, but its image is cut short."""
    for strip in scans.strips:
        with decoding(strip):
            open_image(strip, sequential=True).avg()
    for card in scans.cards:
        read_pages(card)
