"""The figures on the page of a centre's head."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import func, select

from arrs_review.index.database import Database
from arrs_review.index.schema import cassettes, tallies

PARIS = ZoneInfo("Europe/Paris")
# For an interval that holds the true rate 95 times in 100.
Z_95 = 1.96


@dataclass(frozen=True)
class Rate:
    count: int
    of: int

    @property
    def share(self) -> float:
        return self.count / self.of

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, which is sound for few cases and for none wrong."""
        pull = Z_95**2 / self.of
        half = Z_95 * math.sqrt(self.share * (1 - self.share) / self.of + pull / (4 * self.of))
        low, high = ((self.share + pull / 2 + sign * half) / (1 + pull) for sign in (-1, 1))
        return max(0, low), min(1, high)


@dataclass(frozen=True)
class Figures:
    by_day: dict[date, int]
    by_state: Counter[str]
    alone: Rate
    wrong: Rate
    """Among the spot checks that are done."""
    spot_checks_waiting: int
    tallies: dict[str, Counter[str]]


def figures(database: Database, centre: str, days: int) -> Figures:
    """Of the cassettes whose first result came in the last `days` days, by French time."""
    first = datetime.now(PARIS).date() - timedelta(days - 1)
    since = datetime.combine(first, time(), PARIS).timestamp()
    recent = (cassettes.c.centre == centre) & (cassettes.c.received >= since)
    columns = (cassettes.c.received, cassettes.c.state, cassettes.c.alone, cassettes.c.spot_check)
    counted = (
        select(tallies.c.what, tallies.c.name, func.sum(tallies.c.number))
        .join(cassettes, (tallies.c.centre == cassettes.c.centre) & (tallies.c.serial == cassettes.c.serial))
        .where(recent)
        .group_by(tallies.c.what, tallies.c.name)
    )
    with database.transaction() as connection:
        rows = connection.execute(select(*columns).where(recent)).all()
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for what, name, number in connection.execute(counted):
            counts[what][name] = number
    by_day = Counter(datetime.fromtimestamp(row.received, PARIS).date() for row in rows)
    checks = Counter(row.spot_check for row in rows)
    return Figures(
        by_day={day: by_day[day] for day in (first + timedelta(n) for n in range(days))},
        by_state=Counter(row.state for row in rows),
        alone=Rate(sum(row.alone for row in rows), len(rows)),
        wrong=Rate(checks["wrong"], checks["wrong"] + checks["right"]),
        spot_checks_waiting=checks["waiting"],
        tallies=counts,
    )
