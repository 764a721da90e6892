"""Lays out speed against distance and against time. The template turns each chart into SVG."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from arrs.v1.journey_pb2 import Journey, Mission
from arrs_export.track import SAME_PLACE_MM, Floats, Track

# The plot's size, in SVG units. Curves keep their highest and lowest point in each unit.
WIDTH, HEIGHT = 860, 150
# On a longer chart, an overspeed of 200 m would be narrower than its line.
LONGEST_KM = 160
# Less running than this between two missions is shunting, and shares the next mission's chart.
SHUNTING_KM = 5
# A longer standstill is drawn this long, so that a night in a siding leaves room for the running.
LONGEST_STAND_S = 900
MOST_TICKS = 12
STEPS_KM = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20)
STEPS_MIN = (1, 2, 5, 10, 15, 30, 60, 120, 360, 1440)
# Labels closer than this would touch.
LABEL_WIDTH = 36

Axis = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Chart:
    speed: str
    limit: str
    """Both are SVG paths."""
    ticks: list[tuple[float, str]]
    stations: list[tuple[float, int, str]]
    """Each x, which of two lines its label is on, and its trigramme."""
    findings: list[tuple[float, float, int]]
    unchecked: list[tuple[float, float]]
    events: dict[str, list[float]]
    shortened: list[tuple[float, float, float]]
    """The long standstills, with how many seconds they lasted."""


@dataclass(frozen=True)
class Panel:
    """A stretch of the strip."""

    missions: list[Mission]
    from_km: float
    to_km: float
    levels: list[tuple[float, int]]
    """The y and the speed of each grid line."""
    by_distance: Chart
    by_time: Chart | None
    time_uncertain: bool


def _path(x: Floats, y: Floats) -> str:
    columns = np.split(np.arange(len(x)), np.flatnonzero(np.diff(x.astype(int))) + 1)
    kept = np.unique([0, len(x) - 1, *(c[i] for c in columns for i in (y[c].argmin(), y[c].argmax()))])
    return "M" + " ".join(f"{a:.1f},{b:.1f}" for a, b in zip(x[kept].tolist(), y[kept].tolist(), strict=True))


def _round_values(first: float, last: float, steps: Iterable[float]) -> Floats:
    step = next((step for step in steps if (last - first) / step <= MOST_TICKS), last - first)
    return np.arange(math.ceil(first / step), math.floor(last / step) + 1, dtype=np.float64) * step


class _Stretch:
    def __init__(self, journey: Journey, track: Track, from_mm: float, to_mm: float, top_kmh: int) -> None:
        self._journey, self._track, self._top_kmh = journey, track, top_kmh
        self._ends_mm = np.array([from_mm, to_mm])
        self._within = (track.mm >= from_mm) & (track.mm <= to_mm)
        self._stops = (track.stops_mm[:, 1] >= from_mm - SAME_PLACE_MM) & (
            track.stops_mm[:, 0] <= to_mm + SAME_PLACE_MM
        )

    def _y(self, speed_kmh: Floats | float) -> Floats:
        return np.asarray(HEIGHT * (1 - speed_kmh / self._top_kmh))

    def _shows(self, from_mm: float, to_mm: float) -> bool:
        return bool(to_mm >= self._ends_mm[0] - SAME_PLACE_MM and from_mm <= self._ends_mm[1] + SAME_PLACE_MM)

    def _chart(
        self,
        x: Axis,
        stops_x: Floats,
        ticks: list[tuple[float, str]],
        shortened: list[tuple[float, float, float]],
    ) -> Chart:
        """`x` places mm on the chart, and `stops_x` are both ends of each stop."""
        journey, track = self._journey, self._track

        def span(from_mm: float, to_mm: float) -> tuple[float, float]:
            left, right = x(np.clip([from_mm, to_mm], *self._ends_mm)).clip(0, WIDTH).round(1).tolist()
            return left, right

        xs = np.r_[stops_x.ravel(), x(track.mm[self._within])].clip(0, WIDTH)
        speeds_kmh = np.r_[np.zeros(stops_x.size), track.speed_kmh[self._within]]
        order = np.argsort(xs, kind="stable")
        limit, reached = "", -1.0
        for stretch in journey.limits:
            if self._shows(stretch.from_mm + 0.1, stretch.to_mm - 0.1):
                left, right = span(stretch.from_mm, stretch.to_mm)
                move = "L" if abs(left - reached) < 1 else "M"
                limit += f"{move}{left},{self._y(stretch.speed_kmh):.1f}H{right}"
                reached = right
        stations: list[tuple[float, int, str]] = []
        for mm, code in sorted({(c.mm, c.station) for m in journey.missions for c in m.calls}):
            if self._shows(mm, mm):
                left = span(mm, mm)[0]
                crowded = bool(stations) and left - stations[-1][0] < LABEL_WIDTH
                stations.append((left, 1 - stations[-1][1] if crowded else 0, code))
        events: dict[str, list[float]] = {}
        for event in journey.strip.events:
            if self._shows(event.mm, event.mm):
                events.setdefault(event.kind, []).append(span(event.mm, event.mm)[0])
        return Chart(
            _path(xs[order], self._y(speeds_kmh[order])),
            limit,
            ticks,
            stations,
            [
                (*span(f.from_mm, f.to_mm), n)
                for n, f in enumerate(journey.findings, 1)
                if self._shows(f.from_mm, f.to_mm)
            ],
            [span(u.from_mm, u.to_mm) for u in journey.unchecked if self._shows(u.from_mm, u.to_mm)],
            dict(sorted(events.items())),
            shortened,
        )

    def _by_distance(self) -> Chart:
        first_km, last_km = self._track.km(self._ends_mm)

        def x(km: Floats) -> Floats:
            return np.asarray((km - first_km) / max(last_km - first_km, STEPS_KM[0]) * WIDTH)

        ticks = [(round(float(x(km)), 1), f"{km:g}") for km in _round_values(first_km, last_km, STEPS_KM)]
        stops_x = x(self._track.km(self._track.stops_mm[self._stops]))
        return self._chart(lambda mm: x(self._track.km(mm)), stops_x, ticks, [])

    def _ends_s(self) -> Floats:
        return np.array([self._track.reached_s(self._ends_mm[0]), self._track.reached_s(self._ends_mm[1])])

    def _by_time(self) -> Chart:
        first_s, last_s = self._ends_s()
        stops_s = self._track.stops_s()[self._stops].clip(first_s, last_s)
        long_s = stops_s[np.diff(stops_s).ravel() > LONGEST_STAND_S]
        knots_s = np.r_[first_s, long_s.ravel(), last_s]
        lengths_s = np.diff(knots_s)
        lengths_s[1::2] = LONGEST_STAND_S
        total_s = max(lengths_s.sum(), 1)

        def x(seconds: Floats) -> Floats:
            return np.asarray(np.interp(seconds, knots_s, np.r_[0, lengths_s.cumsum()] / total_s * WIDTH))

        step_s = 60 * next((s for s in STEPS_MIN if total_s / 60 / s <= MOST_TICKS), STEPS_MIN[-1])
        start = self._track.time(0)
        start_s = start.hour * 3600 + start.minute * 60 + start.second if start else 0
        ticks: list[tuple[float, str]] = []
        for begin_s, end_s in knots_s.reshape(-1, 2):
            for second in np.arange(begin_s + -(begin_s + start_s) % step_s, end_s, step_s).round():
                time = self._track.time(second)
                text = f"{time:%H:%M}" if time else f"+{second // 3600:.0f}:{second % 3600 // 60:02.0f}"
                ticks.append((round(float(x(second)), 1), text))
        shortened = [(*x(stop_s).round(1).tolist(), stop_s[1] - stop_s[0]) for stop_s in long_s]
        return self._chart(lambda mm: x(self._track.reached_s(mm)), x(stops_s), ticks, shortened)

    def panel(self) -> Panel:
        track, (from_mm, to_mm) = self._track, self._ends_mm
        return Panel(
            [
                m
                for m in self._journey.missions
                if m.calls and m.calls[0].mm < to_mm and m.calls[-1].mm > from_mm
            ],
            float(track.km(from_mm)),
            float(track.km(to_mm)),
            [
                (round(float(self._y(kmh)), 1), kmh)
                for kmh in range(0, self._top_kmh + 1, 20 if self._top_kmh <= 200 else 40)
            ],
            self._by_distance(),
            self._by_time() if track.timed else None,
            track.timed and bool(track.uncertain_at(np.linspace(*self._ends_s())).any()),
        )


def _cuts_mm(journey: Journey, track: Track) -> list[float]:
    """A chart for each mission and for the running between them; a long one is cut in equal parts."""
    cuts_mm = [float(track.mm[0])]
    for mission in (mission for mission in journey.missions if mission.calls):
        if track.km(mission.calls[0].mm) - track.km(cuts_mm[-1]) > SHUNTING_KM:
            cuts_mm.append(mission.calls[0].mm)
        cuts_mm.append(mission.calls[-1].mm)
    if len(cuts_mm) > 1 and track.km(track.mm[-1]) - track.km(cuts_mm[-1]) < SHUNTING_KM:
        cuts_mm.pop()
    cuts_mm.append(float(track.mm[-1]))
    parts = (
        np.linspace(first, last, math.ceil((track.km(last) - track.km(first)) / LONGEST_KM) + 1)
        for first, last in pairwise(cuts_mm)
        if last > first
    )
    return sorted({mm for part in parts for mm in part.tolist()})


def panels(journey: Journey) -> list[Panel]:
    """They cover the whole strip, on one scale of speed."""
    track = Track(journey)
    if not len(track.mm):
        return []
    top_kmh = 20 * (
        int(max([track.speed_kmh.max(), *(limit.speed_kmh for limit in journey.limits)]) / 20) + 1
    )
    return [_Stretch(journey, track, *ends, top_kmh).panel() for ends in pairwise(_cuts_mm(journey, track))]
