"""Step 11. Says where a person must look: what was bridged for long, and where the pens disagree."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from arrs.profiles import TimePen
from arrs.reasons.strip import StripReason
from arrs_strip_vision.bands import columns
from arrs_strip_vision.clock import ClockTrace
from arrs_strip_vision.signals import Floats, Mask, runs, smooth, widen, without_short_gaps

SPEED, CLOCK, EVENTS, DISTANCE = "speed", "clock", "events", "distance"
EVERYTHING = SPEED, CLOCK, EVENTS, DISTANCE

# A gap longer than this is a doubt. The speed pen vouches for the time pen far better than the reverse.
SPEED_GAP_MM, TIME_GAP_MM, LANE_GAP_MM = 3, 20, 2.5
# A pen that draws nothing for this long is dead.
DEAD_MM = 100
# Doubts this close are one thing to look at.
NEAR_MM = 6
MARGIN_MM = 0.5
# The pens are compared over windows of these lengths. They may differ by a reading error of the time pen,
# a share of the time, and what an error of the speed pen would explain.
WINDOWS_MM = 2, 6, 20, 60
CLOCK_PLAY_MM, TIME_SHARE, SPEED_PLAY_KMH = 0.3, 0.04, 1.2


@dataclass(frozen=True)
class Doubt:
    """From one column to another."""

    first: int
    last: int
    reason: StripReason
    affects: tuple[str, ...]


def gaps(
    seen: Mask, longer_than_mm: float, dry: StripReason, dead: StripReason, affects: str
) -> Iterator[Doubt]:
    for start, end in runs(~seen):
        if end - start > columns(longer_than_mm):
            yield Doubt(start, end, dead if end - start > columns(DEAD_MM) else dry, (affects,))


def disagreements(
    clock: ClockTrace, predicted_s: Floats, kmh: Floats, still: Mask, pen: TimePen
) -> Iterator[Doubt]:
    """Between two stops, the clock must gain what the speed says that the distance took."""
    play_s = CLOCK_PLAY_MM * pen.full_scale_s / pen.span_mm
    slack_s = np.cumsum(np.gradient(predicted_s) * (TIME_SHARE + SPEED_PLAY_KMH / np.maximum(kmh, 3)))
    for start, end in runs(~widen(still, columns(0.75))):
        exact = np.flatnonzero(clock.exact[start:end])
        if len(exact) < columns(WINDOWS_MM[0]):
            continue
        leg = slice(start + exact[0], start + exact[-1] + 1)
        offsets_s = smooth(clock.seconds[leg] - predicted_s[leg], clock.exact[leg], 2)
        apart = np.zeros(len(offsets_s), bool)
        for window in map(columns, WINDOWS_MM):
            if window < len(offsets_s):
                drift_s = np.cumsum(np.where(apart, 0, np.diff(offsets_s, prepend=offsets_s[0])))
                allowed_s = play_s + slack_s[leg][window:] - slack_s[leg][:-window]
                off = np.abs(drift_s[window:] - drift_s[:-window]) > allowed_s
                apart |= widen(np.pad(off, (window // 2, window - window // 2)), window // 2)
        gained_s = np.gradient(offsets_s) / np.gradient(predicted_s[leg])
        for first, last in runs(without_short_gaps(apart, columns(NEAR_MM)) & widen(apart, columns(NEAR_MM))):
            if np.quantile(gained_s[first:last], 0.35) < -0.8:
                yield Doubt(leg.start + first, leg.start + last, StripReason.CLOCK_STOPPED, (CLOCK,))
            else:
                yield Doubt(leg.start + first, leg.start + last, StripReason.PENS_DISAGREE, (SPEED, CLOCK))


def merged(doubts: Iterable[Doubt], count: int) -> list[Doubt]:
    """In order, with a margin. Near doubts with one reason become one."""
    margin, latest = columns(MARGIN_MM), {}
    result: list[Doubt] = []
    for doubt in sorted(doubts, key=lambda doubt: (doubt.first, doubt.reason)):
        doubt = replace(doubt, first=max(doubt.first - margin, 0), last=min(doubt.last + margin, count - 1))
        if doubt.first > doubt.last:
            continue
        index = latest.get(doubt.reason)
        if index is not None and doubt.first - result[index].last < columns(NEAR_MM):
            affects = tuple(part for part in EVERYTHING if part in doubt.affects + result[index].affects)
            result[index] = replace(result[index], last=max(doubt.last, result[index].last), affects=affects)
        else:
            latest[doubt.reason] = len(result)
            result.append(doubt)
    return result
