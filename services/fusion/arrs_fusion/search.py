"""Places all the rows together, with one wear factor.

The rows form a chain. A row's hypotheses are its layings times its timings, and `Gaps` weighs each step from
one to the next. A forward and a backward pass, over all wears at once, give each hypothesis its probability.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from arrs_fusion.arrays import Floats, Indices, strongest
from arrs_fusion.choices import OTHER, RowChoices
from arrs_fusion.courses import Course
from arrs_fusion.distances import WEAR_PRIOR, WEARS, lay_courses
from arrs_fusion.gaps import Gaps
from arrs_fusion.stops import Stops
from arrs_fusion.times import Timing, row_timings, weigh_times

# The chance that a card belongs to another strip.
OTHER_STRIP = 3e-3
# The chance that a row is not on this strip: amid the running, beyond a standstill at the paper's end,
# beyond an open end, and though a person has pinned it.
ABSENT, BEYOND_THE_END, BEYOND_AN_OPEN_END, ABSENT_THOUGH_PINNED = 3e-3, 0.03, 0.9, 1e-30
# Two stations that both went unread are the same this often.
BOTH_UNREAD = 0.1
ANYWHERE = "*"
# Widths of the beam.
MAX_LAYINGS, MAX_HYPOTHESES, MAX_STATES, LEAST_SHARE = 80, 120, 60, 1e-10
MAX_DURATIONS = 3


class Hypothesis(NamedTuple):
    course: Course
    timing: Timing
    first: int
    last: int
    departure_s: float
    arrival_s: float
    """NaN if nothing gives it."""


@dataclass(frozen=True)
class Belief:
    """Where one row lies. The probabilities fall short of 1 by the chance that it is not on the strip."""

    best: Hypothesis | None
    """The `best` of all rows are consistent with each other."""
    hypotheses: list[tuple[Hypothesis, float]]


@dataclass(frozen=True)
class Outcome:
    beliefs: list[Belief]
    wear: Floats
    """The probability of each of WEARS."""
    other_strip: float


@dataclass(frozen=True)
class _States:
    """Where the engine can be after some rows."""

    stop: Indices
    station: NDArray[np.str_]
    arrival_s: Floats
    forward: Floats
    """Shape (states, wears)."""


@dataclass(frozen=True)
class _Step:
    """From the states before a row to those after it."""

    hypotheses: list[Hypothesis | None]
    """For each state after; None where the row is not on the strip."""
    transition: Floats
    """Shape (states before, states after)."""
    weight: Floats
    """Shape (states after, wears)."""
    states: _States
    log_scale: float


def place_rows(rows: Sequence[tuple[RowChoices, list[Course]]], stops: Stops, gaps: Gaps) -> Outcome:
    states = _States(np.zeros(1, np.intp), np.array([ANYWHERE]), np.full(1, np.nan), WEAR_PRIOR[None])
    steps = []
    for row, courses in rows:
        steps.append(_step(states, row, courses, stops, gaps))
        states = steps[-1].states

    backward = gaps.weight(states.stop, np.array([len(stops.km) - 1]))[:, None] * np.ones(len(WEARS))
    wear = (states.forward * backward).sum(axis=0)
    log_odds = math.log(wear.sum() / OTHER_STRIP) + sum(step.log_scale for step in steps)
    # A person who pins a station has matched the card to the strip.
    other_strip = 0 if any(row.pins for row, _ in rows) else float(np.exp(-np.logaddexp(0, log_odds)))
    beliefs, onward, along = [], backward[:, 0], wear / wear.sum()
    for step in reversed(steps):
        joint = (step.states.forward * backward).sum(axis=1)
        probabilities = (joint * (1 - other_strip) / joint.sum()).tolist()
        chosen = int(np.argmax(step.states.forward @ along * onward))
        placed = [(h, p) for h, p in zip(step.hypotheses, probabilities, strict=True) if h]
        beliefs.append(Belief(step.hypotheses[chosen], placed))
        backward, onward = step.transition @ (step.weight * backward), step.transition[:, chosen]
        backward /= backward.max()
    return Outcome(beliefs[::-1], along, other_strip)


def _step(before: _States, row: RowChoices, courses: list[Course], stops: Stops, gaps: Gaps) -> _Step:
    reach = gaps.weight(before.stop[:, None], np.arange(len(stops.km)))
    hypotheses, weight = _hypotheses(row, courses, stops, reach.T @ before.forward)
    first, last = (np.array([h[column] for h in hypotheses], np.intp) for column in (2, 3))
    departure_s, arrival_s = (np.array([h[column] for h in hypotheses], float) for column in (4, 5))
    origin, destination = (np.array([h.course.stations[end] for h in hypotheses], str) for end in (0, -1))

    start, station = before.stop[:, None], before.station[:, None]
    same = np.where(
        station == OTHER, BOTH_UNREAD * (origin == OTHER), (station == origin) | (station == ANYWHERE)
    )
    transition = reach[:, first] * np.maximum(same, gaps.jump_weight(start, first))
    transition *= gaps.wait_weight(start, first, departure_s - before.arrival_s[:, None])

    # A row that is not on the strip leaves the engine where it was.
    count = len(before.stop)
    transition = np.hstack([transition, np.diag(_absence(before.stop, row, stops))])
    weight = np.vstack([weight, np.ones((count, len(WEARS)))])
    forward = (transition.T @ before.forward) * weight
    kept = strongest(forward.sum(axis=1), MAX_STATES, LEAST_SHARE)
    scale = forward[kept].sum()
    after = _States(
        np.append(last, before.stop)[kept],
        np.append(destination, np.full(count, ANYWHERE))[kept],
        np.append(arrival_s, before.arrival_s)[kept],
        forward[kept] / scale,
    )
    named = [hypotheses[index] if index < len(hypotheses) else None for index in kept.tolist()]
    return _Step(named, transition[:, kept], weight[kept] / scale, after, math.log(scale))


def _hypotheses(
    row: RowChoices, courses: list[Course], stops: Stops, entry: Floats
) -> tuple[list[Hypothesis], Floats]:
    """The row's most promising, and their weights by wear. `entry` weighs starting at each stop, by wear."""
    timings = row_timings(row)
    durations_s = dict.fromkeys(t.arrival_s - t.departure_s for t in timings if t.arrival_s >= t.departure_s)
    layings = lay_courses(courses, stops, list(durations_s)[:MAX_DURATIONS], row.pins)
    promise = (layings.weight * entry[layings.first]).sum(axis=1)
    good = strongest(promise, MAX_LAYINGS * (1 + len(row.pins)), LEAST_SHARE)
    timed = weigh_times(timings, stops, layings.first[good], layings.last[good])
    best = strongest((promise[good, None] * timed.weight).ravel(), MAX_HYPOTHESES, LEAST_SHARE)
    laying, timing = good[best // len(timings)], best % len(timings)
    hypotheses = map(
        Hypothesis,
        [courses[index] for index in layings.course[laying].tolist()],
        [timings[index] for index in timing.tolist()],
        layings.first[laying].tolist(),
        layings.last[laying].tolist(),
        timed.departure_s.flat[best].tolist(),
        timed.arrival_s.flat[best].tolist(),
    )
    return list(hypotheses), layings.weight[laying] * timed.weight.flat[best][:, None]


def _absence(stop: Indices, row: RowChoices, stops: Stops) -> Floats:
    if row.pins:
        return np.full(len(stop), ABSENT_THOUGH_PINNED)
    beyond = np.where(stops.open_end[stop], BEYOND_AN_OPEN_END, BEYOND_THE_END)
    return np.where((stop == 0) | (stop == len(stops.km) - 1), beyond, ABSENT)
