"""What an engine is to do while one strip is in its recorder."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from arrs_sim.railway import FIRST_DAY, STATIONS, route, timetable

PARIS = ZoneInfo("Europe/Paris")
# Random plans start within this many days of the timetable's first, and end before its last.
START_DAYS = 240


@dataclass(frozen=True)
class MissionPlan:
    origin: str
    destination: str
    train: str
    """A number in the timetable makes a listed train, which waits for its time and makes its calls."""
    layover_s: int = 600
    """The least time that it stands before leaving."""
    late_s: int = 0
    """How long after its time a listed train leaves."""
    calls: tuple[str, ...] = ()
    """Where a train that is not listed stops on the way."""
    on_card: bool = True
    shunting: bool = False
    """It moves about the station for a km or so before leaving."""
    signal_stops: int = 0
    crawls: int = 0
    overspeeds: int = 0
    emergency_brakes: int = 0
    missed_vigilances: int = 0

    @property
    def listed(self) -> bool:
        return self.train in timetable()

    @property
    def stations(self) -> list[str]:
        """Its calls, both ends included."""
        if not self.listed:
            return [self.origin, *self.calls, self.destination]
        calls = timetable()[self.train].calls
        if not (self.origin in calls and self.destination in calls[calls.index(self.origin) + 1 :]):
            raise ValueError(f"train {self.train} does not run from {self.origin} to {self.destination}")
        return calls[calls.index(self.origin) : calls.index(self.destination) + 1]


@dataclass(frozen=True)
class Plan:
    missions: tuple[MissionPlan, ...]
    start: datetime = datetime(2022, 11, 3, 7, 50, tzinfo=PARIS)
    """When the pens touch the paper."""
    engine: str = "026047"
    wear: float = 1.0
    """Recorded distance over true distance."""
    top_kmh: float = 160
    """The engine also keeps within its recorder's full scale."""
    pen_step_kmh: float = 0
    """The speed pen moves in steps of this size."""
    pen_step_s: int = 1
    """The speed pen moves once in this many seconds."""


def next_departure(train: str, station: str, earliest: datetime, late_s: int = 0) -> datetime:
    """When a listed train next leaves a station, in UTC."""
    today = earliest.astimezone(PARIS).date()
    # GTFS counts from 12 hours before noon, which is not midnight when the clocks change.
    after_noon = timedelta(hours=-12, seconds=timetable()[train].departures_s[station] + late_s)
    noons = (datetime.combine(today + timedelta(day), time(12), PARIS) for day in range(-2, 3))
    return next(moment for noon in noons if (moment := noon.astimezone(UTC) + after_noon) >= earliest)


def random_plan(seed: int, km: float = 150, *, incidents: bool = True, listed: float = 0.75) -> Plan:
    """Missions end to end for about `km`; 15 or less is one hop of 12.4 km.

    Without `incidents`, nothing is done that raises a finding. `listed` is the share of listed trains.
    """
    rng = np.random.default_rng([seed, 1])
    midnight = datetime.combine(FIRST_DAY + timedelta(int(rng.integers(1, START_DAYS))), time(), PARIS)
    now = midnight.astimezone(UTC) + timedelta(seconds=int(rng.integers(86_400)))
    station = str(rng.choice(("VBR", "ORM") if km < 30 else STATIONS))
    missions: list[MissionPlan] = []
    start = now
    while km > 10 or not missions:
        mission = _random_mission(rng, station, now, km, listed)
        length_km = route(station, mission.destination).length_km
        mission = _with_happenings(rng, mission, length_km, incidents=incidents)
        now += timedelta(seconds=mission.layover_s)
        if mission.listed:
            now = next_departure(mission.train, station, now, mission.late_s)
        if not missions:
            mission = replace(mission, layover_s=int(rng.integers(100, 500)), shunting=False)
            start = now - timedelta(seconds=mission.layover_s)
        missions.append(mission)
        # A generous run time, so that the engine is back before the next listed train leaves.
        now += timedelta(hours=0.4 + length_km / 65)
        station, km = mission.destination, km - length_km
    engine = f"{rng.integers(1_000_000):06}"
    return Plan(tuple(missions), start.astimezone(PARIS), engine, round(rng.uniform(0.982, 1.018), 4))


def _random_mission(
    rng: np.random.Generator, origin: str, now: datetime, most_km: float, listed: float
) -> MissionPlan:
    lengths_km = {s: route(origin, s).length_km for s in STATIONS if s != origin}
    within = [s for s, km in lengths_km.items() if km <= max(most_km, min(lengths_km.values()))]
    layover_s = int(rng.integers(400, 2400))
    options = [
        (trip.train, station)
        for trip in timetable().values()
        if origin in trip.calls
        for station in trip.calls[trip.calls.index(origin) + 1 :]
        if station in within
    ]
    if options and rng.random() < listed:
        late_s = int(rng.choice([0, int(rng.integers(600)), int(rng.integers(10_000))], p=[0.5, 0.4, 0.1]))
        ready = now + timedelta(seconds=layover_s)
        destination = options[rng.integers(len(options))][1]
        trains = [train for train, station in options if station == destination]
        train = min(trains, key=lambda train: next_departure(train, origin, ready, late_s))
        return MissionPlan(origin, destination, train, layover_s, late_s)
    destination = str(rng.choice(within))
    passed = [s for s in route(origin, destination).stations_km if s in STATIONS][1:-1]
    # 4018 is one digit away from listed trains.
    train = str(rng.choice([f"{rng.integers(50_000, 70_000)}", f"MA{rng.integers(100, 1000)}", "4018"]))
    return MissionPlan(
        origin, destination, train, layover_s, calls=tuple(s for s in passed if rng.random() < 0.3)
    )


def _with_happenings(
    rng: np.random.Generator, mission: MissionPlan, km: float, *, incidents: bool
) -> MissionPlan:
    def one_in(every_km: float) -> int:
        return min(int(rng.poisson(km / every_km)), int(km / 25))

    return replace(
        mission,
        shunting=bool(rng.random() < 0.3),
        signal_stops=one_in(120),
        crawls=one_in(300),
        overspeeds=one_in(250) * incidents,
        emergency_brakes=one_in(400) * incidents,
        missed_vigilances=one_in(300) * incidents,
    )
