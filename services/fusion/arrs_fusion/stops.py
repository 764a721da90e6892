"""The places where a mission can start, call or end, and the least time between them.

Besides the stops that were read, there are hidden ones, where the pens hint at a stop that was missed, and
open ends, where the paper starts or ends with the train running.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from arrs.v1.strip_pb2 import StripReading
from arrs_fusion.arrays import Floats, Mask, running_sum, runs, wrap
from arrs_fusion.recorder import Fault
from arrs_fusion.trace import MIN_RUNNING_KMH, Trace

# Two stops, or a stop and the paper's end, are the same place when this close.
SAME_PLACE_MM = 1.0
DRAWING_UP_MM = 0.4
# A person's click, or a stop read again, lands within this of the stop.
PIN_MM = 2.0
# A missed stop leaves a dip in the speed, or a jump of the clock over a short way.
DIP_KMH = 20
JUMP_S, JUMP_SAMPLES = 45, 3
MIN_DWELL_S = 15
# A very short stop can be read as this much less than nothing, which is not almost a whole period.
DWELL_ERROR_S = 20
# The width of a stop on creeping paper is right to within these.
WIDTH_ERROR_MM, WIDTH_ERROR_SHARE = 0.9, 0.01
# Lengths of stops on the way thin out as (1 + length / TYPICAL_DWELL_S) ** -3.
TYPICAL_DWELL_S = 180
UNBOUNDED_S = 1e8
# The chance that the recorder's clock is set wrong: ordinarily, and once it has stopped.
CLOCK_WRONG, CLOCK_WRONG_AFTER_STOPPING = 1e-4, 0.3
# Where distance is in doubt, it may be out by the doubt's length and this.
DOUBT_SLACK_KM = 0.2


class _Halt(NamedTuple):
    from_mm: float
    to_mm: float
    arrival_clock_s: float
    departure_clock_s: float
    hidden: bool = False
    open_end: bool = False


@dataclass(frozen=True)
class Stops:
    """Arrays with an entry for each stop, in order."""

    period_s: float
    from_mm: Floats
    to_mm: Floats
    km: Floats
    hidden: Mask
    open_end: Mask
    arrival_clock_s: Floats
    departure_clock_s: Floats
    """NaN where the time pen does not tell."""
    clock_wrong: Floats
    arrival_s: Floats
    departure_s: Floats
    """Since the start, if every stop was as short as it can be."""
    spare_s: Floats
    """How much longer the stop can have been."""
    longer_odds: Floats
    """The odds that it was longer, as a stop on the way."""
    top_kmh: Floats
    """On the way from the stop before."""
    slack_km2: Floats
    """The variance that doubts have added to the distance so far."""

    @cached_property
    def spare_before_s(self) -> Floats:
        return running_sum(self.spare_s)

    @cached_property
    def longer_odds_before(self) -> Floats:
        return running_sum(self.longer_odds)

    def nearest(self, mm: float) -> int:
        return int(np.argmin(np.maximum(self.from_mm - mm, mm - self.to_mm)))


def find_stops(strip: StripReading, trace: Trace, faults: Sequence[Fault], pins_mm: Sequence[float]) -> Stops:
    halts = _halts(strip, trace, pins_mm)
    from_mm, to_mm, arrival_clock_s, departure_clock_s, hidden, open_end = map(
        np.array, zip(*halts, strict=True)
    )
    clock_wrong = np.full(len(halts), CLOCK_WRONG)
    took_s = np.diff(np.interp(from_mm, trace.mm, trace.running_s))
    by_clock = np.ones(len(took_s), bool)
    for fault in (fault for fault in faults if fault.kind == "clock_stopped"):
        inside = (to_mm >= fault.from_mm) & (from_mm <= fault.to_mm)
        arrival_clock_s[inside] = departure_clock_s[inside] = np.nan
        clock_wrong[to_mm >= fault.from_mm] = CLOCK_WRONG_AFTER_STOPPING
        by_clock &= (from_mm[1:] < fault.from_mm) | (to_mm[:-1] > fault.to_mm)
    if trace.period_s:
        gained_s = wrap(arrival_clock_s[1:] - departure_clock_s[:-1] - took_s, trace.period_s)
        took_s += np.nan_to_num(gained_s) * by_clock
    dwell_s, spare_s, longer_odds = _dwells(
        strip, departure_clock_s - arrival_clock_s, to_mm - from_mm, hidden
    )
    departure_s = running_sum(took_s) + np.cumsum(dwell_s)
    firsts = trace.mm.searchsorted(from_mm[:-1]).clip(max=len(trace.mm) - 1)
    slack_km2 = np.zeros(len(halts))
    for doubt in (doubt for doubt in strip.doubts if "distance" in doubt.affects):
        doubted_km = (doubt.to_mm - doubt.from_mm) / strip.mm_per_km
        slack_km2[from_mm > (doubt.from_mm + doubt.to_mm) / 2] += (DOUBT_SLACK_KM + doubted_km) ** 2
    return Stops(
        period_s=trace.period_s,
        from_mm=from_mm,
        to_mm=to_mm,
        km=trace.km_at(from_mm),
        hidden=hidden,
        open_end=open_end,
        arrival_clock_s=arrival_clock_s,
        departure_clock_s=departure_clock_s,
        clock_wrong=clock_wrong,
        arrival_s=departure_s - dwell_s,
        departure_s=departure_s,
        spare_s=spare_s * ~open_end,
        longer_odds=longer_odds * ~open_end,
        top_kmh=np.append(0, np.maximum.reduceat(trace.speed_kmh, firsts)),
        slack_km2=slack_km2,
    )


def _halts(strip: StripReading, trace: Trace, pins_mm: Sequence[float]) -> list[_Halt]:
    halts = []
    for stop in strip.stops:
        guess = _halt_at(trace, stop.from_mm, stop.to_mm)
        arrival_s = stop.arrival_clock_s if stop.HasField("arrival_clock_s") else guess.arrival_clock_s
        departure_s = (
            stop.departure_clock_s if stop.HasField("departure_clock_s") else guess.departure_clock_s
        )
        halt = _Halt(stop.from_mm, stop.to_mm, arrival_s, departure_s)
        if halts and _one_standstill(halts[-1], halt, strip, trace):
            halt = halts.pop()._replace(to_mm=halt.to_mm, departure_clock_s=departure_s)
        halts.append(halt)

    def add(halt: _Halt, apart_mm: float) -> None:
        if all(max(h.from_mm - halt.to_mm, halt.from_mm - h.to_mm) > apart_mm for h in halts):
            halts.append(halt)

    for from_mm, to_mm in trace.unread_stops_mm:
        add(_halt_at(trace, from_mm, to_mm)._replace(hidden=True), DRAWING_UP_MM)
    for end in (0, -1):
        halt, running = _halt_at(trace, trace.mm[end], trace.mm[end]), bool(trace.speed_kmh[end] > DIP_KMH)
        add(halt._replace(hidden=not running, open_end=running), SAME_PLACE_MM)
    for mm in pins_mm:
        add(_halt_at(trace, mm, mm), PIN_MM)
    for mm in _hints_mm(strip, trace):
        add(_halt_at(trace, mm, mm)._replace(hidden=True), SAME_PLACE_MM)
    return sorted(halts)


def _one_standstill(before: _Halt, after: _Halt, strip: StripReading, trace: Trace) -> bool:
    """Whether the train only drew up a little, or the paper between two stops moved by creep alone."""
    moved_mm = after.from_mm - before.to_mm
    if strip.creep_mm_per_hour:
        if trace.speed_kmh[trace.between_mm(before.to_mm, after.from_mm)].max(initial=0) < MIN_RUNNING_KMH:
            return True
        took_s = (after.arrival_clock_s - before.departure_clock_s) % (strip.period_s or np.nan)
        if abs(moved_mm - strip.creep_mm_per_hour * took_s / 3600) < DRAWING_UP_MM:
            return True
    return moved_mm < DRAWING_UP_MM


def _hints_mm(strip: StripReading, trace: Trace) -> list[float]:
    away = ~trace.near_stops(strip, SAME_PLACE_MM)
    dips = runs(away & (trace.speed_kmh < DIP_KMH))
    samples = [start + int(np.argmin(trace.speed_kmh[start:end])) for start, end in dips]
    if trace.period_s:
        ahead_s = trace.clock_s - trace.running_s
        jump_s = np.abs(wrap(ahead_s[JUMP_SAMPLES:] - ahead_s[:-JUMP_SAMPLES], trace.period_s))
        jumps = runs(away[JUMP_SAMPLES:] & (jump_s > JUMP_S))
        samples += [(start + end + JUMP_SAMPLES) // 2 for start, end in jumps]
    return [float(trace.mm[sample]) for sample in samples]


def _halt_at(trace: Trace, from_mm: float, to_mm: float) -> _Halt:
    """Reads the clock a little to each side, and runs it on by the speed pen."""
    before, after = trace.mm.searchsorted([from_mm - SAME_PLACE_MM / 2, to_mm + SAME_PLACE_MM / 2])
    sides = [before, after, trace.mm.searchsorted(from_mm)]
    *clocks_s, _ = trace.clock_s.take(sides, mode="clip")
    *running_s, here_s = trace.running_s.take(sides, mode="clip")
    return _Halt(from_mm, to_mm, clocks_s[0] + here_s - running_s[0], clocks_s[1] + here_s - running_s[1])


def _dwells(
    strip: StripReading, shown_s: Floats, width_mm: Floats, hidden: Mask
) -> tuple[Floats, Floats, Floats]:
    """Each stop's least length, how much longer it can be, and the odds that it is."""
    least_s, most_s = np.zeros(len(shown_s)), np.full(len(shown_s), UNBOUNDED_S)
    if strip.creep_mm_per_hour:
        error_mm, s_per_mm = WIDTH_ERROR_MM + WIDTH_ERROR_SHARE * width_mm, 3600 / strip.creep_mm_per_hour
        least_s = np.maximum(width_mm - error_mm, 0) * s_per_mm
        most_s = (width_mm + error_mm) * s_per_mm
    untimed, period_s = np.isnan(shown_s), strip.period_s or 1
    # A hidden stop may be a misread clock, which a later one undoes, so its length can be negative.
    floor_s = np.where(hidden & (least_s == 0), -period_s / 2, least_s - DWELL_ERROR_S)
    dwell_s = np.where(
        untimed, np.maximum(least_s, MIN_DWELL_S * ~hidden), floor_s + (shown_s - floor_s) % period_s
    )
    spare_s = np.maximum(most_s - dwell_s, 0)
    spare_s[~untimed & (spare_s < period_s)] = 0
    thinning = ((TYPICAL_DWELL_S + dwell_s.clip(0)) / (TYPICAL_DWELL_S + dwell_s.clip(0) + period_s)) ** 3
    likely = untimed | (dwell_s < np.where(hidden, -DWELL_ERROR_S, MIN_DWELL_S)) | (least_s > 0)
    return dwell_s, spare_s, np.where(likely, 1, thinning) * (spare_s > 0)
