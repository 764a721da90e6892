"""What an AIDA file holds, whatever its format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple


class LoggedMission(NamedTuple):
    row: int
    train: str
    origin: str
    destination: str
    departure: datetime | None
    arrival: datetime | None
    sure: bool
    time_uncertain: bool


class LoggedFinding(NamedTuple):
    kind: str
    from_km: float
    to_km: float
    time: datetime | None
    time_uncertain: bool
    measured: float | None
    allowed: float | None
    unit: str
    verdict: str
    """ "confirmed", "dismissed" or ""."""


class Record(NamedTuple):
    time: datetime | None
    """None when no date is known."""
    elapsed_s: int
    distance_km: float
    speed_kmh: float
    row: int
    """Of the mission under way, or 0."""
    station: str
    events: tuple[str, ...]
    time_uncertain: bool
    in_doubt: bool


@dataclass(frozen=True)
class Log:
    header: Mapping[str, str]
    scans: Sequence[tuple[str, str]]
    """Each scan's name and SHA-256."""
    missions: Sequence[LoggedMission]
    findings: Sequence[LoggedFinding]
    unchecked: Sequence[tuple[float, float, str]]
    """From and to which km, and why."""
    records: Sequence[Record]
