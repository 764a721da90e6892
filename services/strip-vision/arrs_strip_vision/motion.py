"""Steps 6 to 9 in turn: the speed pen and the time pen, each read again with what the other showed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from arrs.profiles import StripProfile, TimePen
from arrs.reasons.strip import StripReason
from arrs_strip_vision import doubts
from arrs_strip_vision.band import Band
from arrs_strip_vision.bands import columns
from arrs_strip_vision.bridge import bridge_by_clock, bridge_by_motion, standing
from arrs_strip_vision.clock import ClockTrace, running_time, trace_clock
from arrs_strip_vision.doubts import CLOCK, SPEED, Doubt
from arrs_strip_vision.signals import Floats, Mask, highest, lowest, runs, smooth, widen
from arrs_strip_vision.speed import SpeedTrace, trace_speed
from arrs_strip_vision.stops import Standstill, find_stops, stuck

# At a dip below this, the speed pen may be hiding a stop.
NEARLY_STILL_KMH = 50
# A record that starts or ends within this of a stop does so at a standstill.
AT_THE_END_MM = 1.25
# The clock's offset from the speed's prediction is smoothed over this.
CLOCK_SMOOTHING_MM = 0.6


@dataclass(frozen=True)
class Traces:
    speed: SpeedTrace
    clock: ClockTrace | None


@dataclass(frozen=True)
class Motion:
    """One value for each column of the record."""

    kmh: Floats
    clock_s: Floats | None
    """Unwrapped. At a stop without width, it is the arrival."""
    stops: list[Standstill]
    stop_clocks_s: list[tuple[float | None, float | None]]
    """Each stop's arrival and departure."""
    doubts: list[Doubt]


def first_traces(bands: Sequence[Band], profile: StripProfile) -> Traces:
    """Each pen, before anything is known of stops or of where the record ends."""
    speed = trace_speed(bands[0], profile.speed)
    if not profile.time:
        return Traces(speed, None)
    dip = (speed.kmh == lowest(speed.kmh, columns(1))) & (
        highest(speed.kmh, columns(1)) > 1.3 * speed.kmh + 1
    )
    still = speed.down | (dip & (speed.kmh < NEARLY_STILL_KMH))
    kmh = (
        np.where(speed.down, 0, speed.kmh)
        if speed.seen.any()
        else speed.kmh + profile.speed.full_scale_kmh / 2
    )
    return Traces(speed, trace_clock(bands[1], profile.time, running_time(kmh, profile), speed.seen, still))


def read_motion(bands: Sequence[Band], traces: Traces, start: int, end: int, profile: StripProfile) -> Motion:
    """`start` and `end` are the record's first and last column."""
    count = len(traces.speed.kmh)
    inside = (np.arange(count) >= start) & (np.arange(count) <= end)
    pinned = stuck(traces.speed, traces.clock, profile) & inside
    trusted = ~widen(pinned, 2)
    speed = replace(traces.speed, seen=traces.speed.seen & trusted, down=traces.speed.down & trusted)
    stops = _within(find_stops(speed, traces.clock, profile), start, end, profile)
    still = standing(stops, count)
    speed = trace_speed(bands[0], profile.speed, still)
    seen = speed.seen & trusted & inside
    kmh = bridge_by_motion(speed.kmh, seen, still, profile)
    found = [Doubt(*run, StripReason.SPEED_PEN_STUCK, (SPEED,)) for run in runs(pinned)]
    found += [
        Doubt(stop.first, stop.last, StripReason.STOP_UNCLEAR, (SPEED,)) for stop in stops if not stop.sure
    ]
    drawn = speed.seen | pinned | ~inside
    if not profile.time:
        found += doubts.gaps(
            drawn, doubts.SPEED_GAP_MM, StripReason.SPEED_PEN_DRY, StripReason.SPEED_PEN_DEAD, SPEED
        )
        return Motion(np.where(pinned, speed.kmh, kmh), None, stops, [(None, None)] * len(stops), found)
    clock = trace_clock(bands[1], profile.time, running_time(kmh, profile), seen, still)
    clock = replace(clock, exact=clock.exact & inside)
    kmh = bridge_by_clock(kmh, seen, still, clock, profile.time, profile)
    predicted_s = running_time(kmh, profile)
    found += doubts.gaps(
        drawn | still & clock.seen,
        doubts.SPEED_GAP_MM,
        StripReason.SPEED_PEN_DRY,
        StripReason.SPEED_PEN_DEAD,
        SPEED,
    )
    found += doubts.gaps(
        clock.seen | ~inside | still,
        doubts.TIME_GAP_MM,
        StripReason.TIME_PEN_DRY,
        StripReason.TIME_PEN_DEAD,
        CLOCK,
    )
    found += doubts.disagreements(clock, predicted_s, kmh, still, profile.time)
    found += _unread_legs(clock, still, inside)
    clock_s = predicted_s + _offsets(clock, predicted_s, still)
    return Motion(
        kmh, clock_s, stops, _stop_clocks(clock_s, predicted_s, clock, stops, start, end, profile.time), found
    )


def _within(stops: list[Standstill], start: int, end: int, profile: StripProfile) -> list[Standstill]:
    """Drops the stops outside the record, and takes those at its ends right up to them."""
    reach, kept = columns(AT_THE_END_MM), []
    for stop in stops:
        if stop.last >= start - reach and stop.first <= end + reach:
            first = start if stop.first < start + reach else min(stop.first, end)
            last = end if stop.last > end - reach else max(stop.last, start)
            if not profile.creep_mm_per_hour:
                first = last = start if first == start else last
            kept.append(replace(stop, first=first, last=last))
    return kept


def _offsets(clock: ClockTrace, predicted_s: Floats, still: Mask) -> Floats:
    """The clock less its prediction, smooth from each stop or jump to the next."""
    offsets_s = clock.seconds - predicted_s
    legs = runs(~still & ~(clock.jumps & ~widen(still, columns(1))))
    for start, end in legs:
        exact = clock.exact[start:end]
        if exact.any():
            offsets_s[start:end] = smooth(offsets_s[start:end], exact, columns(CLOCK_SMOOTHING_MM))
    for start, end in runs(still):
        offsets_s[start:end] = offsets_s[start - 1] if start else offsets_s[end]
    return offsets_s


def _unread_legs(clock: ClockTrace, still: Mask, inside: Mask) -> Iterator[Doubt]:
    """With no ink from one stop to the next, nothing says what time it was."""
    for start, end in runs(~still & inside):
        if clock.seen[start:end].sum() < min(columns(1.5), (end - start) / 2):
            yield Doubt(start, end, StripReason.TIME_PEN_DRY, (CLOCK,))


def _stop_clocks(
    clock_s: Floats,
    predicted_s: Floats,
    clock: ClockTrace,
    stops: list[Standstill],
    start: int,
    end: int,
    pen: TimePen,
) -> list[tuple[float | None, float | None]]:
    offsets_s = clock_s - predicted_s
    return [
        (
            float(predicted_s[stop.first] + offsets_s[stop.first - 1]) if stop.first > start else None,
            float(predicted_s[stop.last] + offsets_s[stop.last + 1]) if stop.last < end else None,
        )
        for stop in stops
    ]
