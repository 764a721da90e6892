"""Timetabled trips. A national timetable stays in flat arrays; a train's trips are made when asked for."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arrs.rail.limits import Period


class TripCall(NamedTuple):
    """Times are seconds after the midnight that begins the trip's service day, so they can pass 24 hours."""

    station: str
    arrival_s: int
    departure_s: int


@dataclass(frozen=True)
class Trip:
    train: str
    calls: tuple[TripCall, ...]
    """Those at stations with a trigramme."""
    days: frozenset[int]
    """Its service days, as ordinals."""

    @cached_property
    def stations(self) -> tuple[str, ...]:
        return tuple(call.station for call in self.calls)

    def runs_on(self, day: date) -> bool:
        """Whether `day` is a service day. A call at 24:00 or later falls on the day after."""
        return day.toordinal() in self.days


@dataclass(frozen=True, eq=False)
class Timetable:
    """Each `*_starts` array cuts another into runs: item i goes from starts[i] to starts[i + 1]."""

    train_numbers: NDArray[np.str_]
    trip_starts: NDArray[np.int32]
    """Cuts the trips by train."""
    call_starts: NDArray[np.int32]
    """Cuts `stations` and `times_s` by trip."""
    stations: NDArray[np.str_]
    times_s: NDArray[np.int32]
    """Shape (calls, 2): arrival and departure."""
    day_starts: NDArray[np.int32]
    """Cuts `days` by trip."""
    days: NDArray[np.int32]

    @classmethod
    def of(cls, days_by_trip: Mapping[tuple[str, tuple[TripCall, ...]], frozenset[int]]) -> "Timetable":
        """From the service days of each train and list of calls."""
        trips = sorted(days_by_trip)
        numbers, counts = np.unique(np.array([train for train, _ in trips], str), return_counts=True)
        calls = [call for _, calls in trips for call in calls]
        return cls(
            numbers,
            _starts(counts.tolist()),
            _starts([len(calls) for _, calls in trips]),
            np.array([call.station for call in calls], str),
            np.array([call[1:] for call in calls], np.int32).reshape(-1, 2),
            _starts([len(days_by_trip[trip]) for trip in trips]),
            np.array([day for trip in trips for day in sorted(days_by_trip[trip])], np.int32),
        )

    @cached_property
    def trains(self) -> frozenset[str]:
        return frozenset(self.train_numbers.tolist())

    @cached_property
    def period(self) -> Period | None:
        """From the first service day to the day after the last, when its night trains arrive."""
        if not self.days.size:
            return None
        return Period(date.fromordinal(self.days.min()), date.fromordinal(self.days.max() + 1))

    @cached_property
    def trips(self) -> Callable[[str], tuple[Trip, ...]]:
        """Gives a train's trips."""
        return lru_cache(4096)(self._trips)

    def _trips(self, train: str) -> tuple[Trip, ...]:
        if train not in self.trains:
            return ()
        index = np.searchsorted(self.train_numbers, train)
        return tuple(self._trip(train, trip) for trip in range(*self.trip_starts[index : index + 2]))

    def _trip(self, train: str, index: int) -> Trip:
        calls = slice(*self.call_starts[index : index + 2])
        days = slice(*self.day_starts[index : index + 2])
        return Trip(
            train,
            tuple(map(TripCall, self.stations[calls].tolist(), *self.times_s[calls].T.tolist())),
            frozenset(self.days[days].tolist()),
        )


def _starts(lengths: list[int]) -> NDArray[np.int32]:
    return np.cumsum([0, *lengths], dtype=np.int32)
