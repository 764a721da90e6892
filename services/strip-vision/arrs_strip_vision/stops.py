"""Step 8. Finds standstills: the speed pen comes down to zero, and the time pen climbs on the spot."""

from dataclasses import dataclass

import numpy as np

from arrs.profiles import StripProfile, TimePen
from arrs_strip_vision.bands import columns
from arrs_strip_vision.clock import ClockTrace, running_time, wrapped
from arrs_strip_vision.ink import CELL_MM
from arrs_strip_vision.signals import (
    Floats,
    Mask,
    highest,
    lowest,
    runs,
    widen,
    without_short_gaps,
    without_short_runs,
)
from arrs_strip_vision.speed import SpeedTrace, dips

# Within this of a stop, the strokes down and up run into each other and cannot be measured.
BLURRED_MM = 0.5
# No train brakes harder.
HARDEST_M_S2 = 2.5
# From below this share of the speed that allows, a stop can be one upright stroke, and show no dip.
NARROW_SHARE = 0.7
# A stop lasts 15 s or more. The clock gives that to about 10 s, so only a shorter halt than this is dropped.
HALT_S = 5
# To stop, wait and start again takes more than this.
LEAST_LOSS_S = 40
# A dip that the pen is seen to draw to below this, but not to zero, is a crawl.
CRAWL_KMH = 12
# The width of a stroke, with its blur.
USUAL_STROKE_MM = 0.4
# Without creep, the paper cannot move this far under a pen at zero. A pen at full scale for as long is stuck.
STUCK_MM = 3


@dataclass(frozen=True)
class Standstill:
    """From one column to another, both included. Without creep they are the same."""

    first: int
    last: int
    sure: bool = True


def stuck(speed: SpeedTrace, clock: ClockTrace | None, profile: StripProfile) -> Mask:
    """Where the speed pen rests against one end of its scale while the train moves."""
    pen = profile.speed
    pinned = speed.seen & (speed.kmh > pen.full_scale_kmh * (1 - 0.1 / pen.span_mm))
    if not profile.creep_mm_per_hour:
        pinned |= speed.down
    elif clock and profile.time:
        pinned |= speed.down & clock.exact & ~widen(_creeping(clock, profile.time, profile, 0.3), 4)
    return without_short_runs(without_short_gaps(pinned, columns(1)), columns(STUCK_MM))


def find_stops(speed: SpeedTrace, clock: ClockTrace | None, profile: StripProfile) -> list[Standstill]:
    reach = columns(BLURRED_MM) + 1
    fastest_kmh = 3.6 * np.sqrt(2 * HARDEST_M_S2 * 1000 * reach * CELL_MM / profile.mm_per_km)
    least_kmh = lowest(np.where(speed.seen, speed.kmh, 0), reach)
    slow = (least_kmh < NARROW_SHARE * fastest_kmh) | (
        (least_kmh < fastest_kmh) & widen(dips(speed.kmh), reach)
    )
    down = speed.down & slow
    if profile.creep_mm_per_hour:
        blind = ~speed.seen
        if clock and profile.time:
            creeping = without_short_gaps(_creeping(clock, profile.time, profile, 0.6), reach)
            down |= without_short_runs(creeping, 2 * reach) & blind
            blind &= creeping | ~clock.seen | ~without_short_runs(blind, columns(STUCK_MM))
        down |= _between(down, widen(blind, 2) | (speed.kmh < CRAWL_KMH / 4))
    stops = [_standstill(*run, profile) for run in runs(without_short_gaps(down, 3))]
    if clock and profile.time:
        witness = _Witness(speed, clock, profile.time, profile, running_time(speed.kmh, profile))
        stops = [stop for stop in stops if not witness.denies(stop)]
        stops += witness.hidden_stops(slow & ~widen(down, 3 * reach))
    return sorted(stops, key=lambda stop: stop.first)


def _standstill(start: int, end: int, profile: StripProfile) -> Standstill:
    inset = min(columns(USUAL_STROKE_MM / 2), (end - start - 1) // 2)
    if profile.creep_mm_per_hour:
        return Standstill(start + inset, end - 1 - inset)
    return Standstill((start + end - 1) // 2, (start + end - 1) // 2)


def _between(down: Mask, blind: Mask) -> Mask:
    """Gaps in which no pen tells of anything, with a standstill on both sides."""
    filled = np.zeros(len(down), bool)
    for start, end in runs(~down):
        filled[start:end] = start > 0 and end < len(down) and blind[start:end].mean() > 0.8
    return filled


def _creeping(clock: ClockTrace, pen: TimePen, profile: StripProfile, share: float) -> Mask:
    """Where the time pen has at least `share` of the slope that it has on creeping paper."""
    slope = pen.span_mm / pen.full_scale_s * 3600 / profile.creep_mm_per_hour
    return clock.upright_mm > USUAL_STROKE_MM * (1 + share * min(slope, 12))


@dataclass(frozen=True)
class _Witness:
    """What the time pen says of a stop."""

    speed: SpeedTrace
    clock: ClockTrace
    pen: TimePen
    profile: StripProfile
    predicted_s: Floats

    def denies(self, stop: Standstill) -> bool:
        """Whether a clock that is seen to run shows no wait there."""
        reach = columns(BLURRED_MM) + 1
        before, after = stop.first - reach, stop.last + reach
        if before < 4 * reach or after + 1 >= len(self.predicted_s) or after - before > 4 * reach:
            return False
        seconds, around = self.clock.seconds, slice(before - 3 * reach, after + 1)
        if not (self.clock.seen[around].all() and self.speed.seen[[before, after]].all()):
            return False
        ran_s = seconds[before] - seconds[around.start]
        if ran_s < 0.5 * (self.predicted_s[before] - self.predicted_s[around.start]):
            return False
        if self.clock.upright_mm[before:after].max() > self.pen.span_mm / 4:
            return False
        kmh = np.maximum(self.speed.kmh[[before, after]], 1)
        least_s = (3600 * reach * CELL_MM / self.profile.mm_per_km / kmh).sum()
        return bool(
            abs(wrapped(seconds[after] - seconds[before], self.pen.period_min * 60)) < 1.3 * least_s + HALT_S
        )

    def hidden_stops(self, possible: Mask) -> list[Standstill]:
        """Stops at which the speed pen was dry: the clock gains in one upright stroke."""
        reach, period_s = columns(BLURRED_MM) + 1, self.pen.period_min * 60
        seconds = np.pad(self.clock.seconds, reach, mode="edge")
        lost_s = (seconds[2 * reach :] - seconds[: -2 * reach] + 10) % period_s - 10
        predicted_s = np.pad(self.predicted_s, reach, mode="edge")
        explained_s = np.where(self.speed.seen, predicted_s[2 * reach :] - predicted_s[: -2 * reach], 0)
        upright_mm = self.clock.upright_mm
        upright_s = (highest(upright_mm, reach) - USUAL_STROKE_MM) * self.pen.full_scale_s / self.pen.span_mm
        # A dry pen cannot hide the foot of a stop and leave it as low as a crawl.
        crawling = lowest(np.where(self.speed.seen, self.speed.kmh, np.inf), reach) < CRAWL_KMH
        gains = (lost_s > LEAST_LOSS_S) & (
            lost_s > np.where(crawling, 2 * explained_s + 60, 1.3 * explained_s + 15)
        )
        stops = []
        for start, end in runs(without_short_gaps(possible & gains, reach) & widen(gains, reach)):
            heights = upright_mm[start:end] ** 4 + 1e-9
            at = start + round(float(np.average(np.arange(end - start), weights=heights)))
            upright = upright_s[at] > 0.55 * min(lost_s[at], self.pen.full_scale_s / 4)
            if upright and self.clock.seen[max(at - 2 * reach, 0) : at + 2 * reach].mean() > 0.5:
                stops.append(Standstill(at, at, sure=bool(lost_s[at] > 2 * LEAST_LOSS_S)))
        return stops
