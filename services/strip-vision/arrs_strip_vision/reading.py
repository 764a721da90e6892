"""From a straightened roll to a `StripReading`."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from arrs.profiles import Lane, StripProfile
from arrs.reasons.strip import StripReason
from arrs.v1 import strip_pb2
from arrs_strip_vision import doubts
from arrs_strip_vision.band import make_band, typical_strength
from arrs_strip_vision.bands import Roll, columns
from arrs_strip_vision.doubts import DISTANCE, EVENTS, EVERYTHING, Doubt
from arrs_strip_vision.events import Mark, blots, find_marks
from arrs_strip_vision.extent import find_extent
from arrs_strip_vision.ink import CELL_MM
from arrs_strip_vision.lanes import LaneInk, follow_lane
from arrs_strip_vision.motion import Motion, first_traces, read_motion
from arrs_strip_vision.sheet import zones
from arrs_strip_vision.signals import Floats, highest

SAMPLE_MM = 0.2
# The two ends of a join, or of a record that is cut off, are in doubt this far.
EDGE_MM = 2
# To show where the record starts or ends, a line has this share of the typical darkness.
FIRM_SHARE = 0.28


def read_roll(roll: Roll, profile: StripProfile) -> strip_pb2.StripReading | None:
    """None if no pen drew on it."""
    strength = strength_of(roll, profile)
    bands = [
        make_band(raster, pen, zone, strength)
        for raster, pen, zone in zip(roll.rasters, profile.ruled_pens, zones(profile), strict=False)
    ]
    lanes = lane_inks(roll, profile, strength)
    traces = first_traces(bands, profile)
    lines = [traces.speed, *([traces.clock] if traces.clock else []), *lanes]
    seen = [line.seen & (highest(line.darkness, 2) > FIRM_SHARE * strength) for line in lines]
    low_mm, high_mm = roll.grounds[0].span_mm[0], roll.grounds[-1].span_mm[1]
    on_paper = [
        (roll.column(low_mm - zone.lead_mm.min()), roll.column(high_mm - zone.lead_mm.max()))
        for zone in zones(profile)[: len(seen)]
    ]
    extent = find_extent(seen, on_paper)
    if extent is None:
        return None
    start, end = extent
    motion = read_motion(bands, traces, start, end, profile)
    found, marks = [*motion.doubts, *_paper_doubts(roll, motion, start, end, profile)], []
    for ink, lane in zip(lanes, profile.lanes, strict=True):
        marks += [mark for mark in find_marks(ink, lane) if start - 4 <= mark.column <= end + 4]
        found += [Doubt(a, b, StripReason.LANE_COVERED, (EVENTS,)) for a, b in blots(ink, lane) if b > start]
        found += _lane_doubts(ink, lane, start, end)
    marks.sort(key=lambda mark: mark.column)
    found += [Doubt(m.column, m.column, StripReason.MARK_UNCLEAR, (EVENTS,)) for m in marks if not m.sure]
    return _message(roll, profile, start, end, motion, marks, doubts.merged(found, end + 1))


def strength_of(roll: Roll, profile: StripProfile) -> float:
    """The usual darkness of the boldest pen's line."""
    return max(map(typical_strength, roll.rasters[: len(profile.ruled_pens) + len(profile.lanes)]))


def lane_inks(roll: Roll, profile: StripProfile, strength: float) -> list[LaneInk]:
    rasters, count = roll.rasters[len(profile.ruled_pens) :], len(profile.lanes)
    return [
        follow_lane(ink, dark, strength) for ink, dark in zip(rasters[:count], rasters[count:], strict=True)
    ]


def _lane_doubts(ink: LaneInk, lane: Lane, start: int, end: int) -> Iterator[Doubt]:
    seen = ink.seen.copy()
    seen[:start] = seen[end:] = True
    return doubts.gaps(
        seen, doubts.LANE_GAP_MM, StripReason.EVENT_PEN_DRY, StripReason.EVENT_PEN_DEAD, EVENTS
    )


def _paper_doubts(roll: Roll, motion: Motion, start: int, end: int, profile: StripProfile) -> Iterator[Doubt]:
    edge = columns(EDGE_MM)
    if not motion.stops or motion.stops[0].first > start:
        yield Doubt(start, start + edge, StripReason.STARTS_MID_RUN, (DISTANCE,))
    if not motion.stops or motion.stops[-1].last < end:
        yield Doubt(end - edge, end, StripReason.ENDS_MID_RUN, (DISTANCE,))
    leads = np.concatenate([zone.lead_mm for zone in zones(profile)])
    for before, after in zip(roll.grounds, roll.grounds[1:], strict=False):
        low_mm, high_mm = sorted((before.span_mm[1], after.span_mm[0]))
        first, last = roll.column(low_mm - leads.max()), roll.column(high_mm - leads.min())
        yield Doubt(first - edge, last + edge, StripReason.JOIN, EVERYTHING)
    for ground in roll.grounds:
        for low_mm, high_mm in ground.slips:
            if roll.column(high_mm) > start and roll.column(low_mm) < end:
                yield Doubt(roll.column(low_mm), roll.column(high_mm), StripReason.SCALE_UNCLEAR, (DISTANCE,))


def _message(
    roll: Roll,
    profile: StripProfile,
    start: int,
    end: int,
    motion: Motion,
    marks: list[Mark],
    found: list[Doubt],
) -> strip_pb2.StripReading:
    def mm(column: float) -> float:
        return round(min(max(column - start, 0), end - start) * CELL_MM, 2)

    def rounded(values: Floats, digits: int) -> Any:
        return values.round(digits).tolist()

    period_s = profile.time.period_min * 60 if profile.time else 0
    sample_mm = np.append(np.arange(0, mm(end) - 0.01, SAMPLE_MM), mm(end))
    at, everywhere = start + sample_mm / CELL_MM, np.arange(len(motion.kmh))
    samples = strip_pb2.Samples(
        mm=rounded(sample_mm, 2), speed_kmh=rounded(np.interp(at, everywhere, motion.kmh), 2)
    )
    if motion.clock_s is not None:
        samples.clock_s.extend(rounded(motion.clock_s[np.rint(at).astype(int)].round(1) % period_s, 1))
    stops = [
        strip_pb2.Stop(
            from_mm=mm(stop.first),
            to_mm=mm(stop.last),
            arrival_clock_s=None if arrival_s is None else round(round(arrival_s, 1) % period_s, 1),
            departure_clock_s=None if departure_s is None else round(round(departure_s, 1) % period_s, 1),
        )
        for stop, (arrival_s, departure_s) in zip(motion.stops, motion.stop_clocks_s, strict=True)
    ]
    origin_mm = roll.start_mm + start * CELL_MM
    return strip_pb2.StripReading(
        type=profile.name,
        length_km=round((mm(end) - sum(stop.to_mm - stop.from_mm for stop in stops)) / profile.mm_per_km, 3),
        samples=samples,
        stops=stops,
        events=[strip_pb2.Event(kind=mark.kind, mm=mm(mark.column)) for mark in marks if mark.real],
        doubts=[
            strip_pb2.Doubt(
                from_mm=mm(doubt.first), to_mm=mm(doubt.last), reason=doubt.reason, affects=doubt.affects
            )
            for doubt in found
        ],
        placements=[
            strip_pb2.Placement(
                piece=piece,
                x_mm=rounded(ground.edges_x_mm - origin_mm, 2),
                top_column=rounded(ground.edges[:, 0, 0], 1),
                top_row=rounded(ground.edges[:, 0, 1], 1),
                bottom_column=rounded(ground.edges[:, 1, 0], 1),
                bottom_row=rounded(ground.edges[:, 1, 1], 1),
            )
            for piece, ground in enumerate(roll.grounds)
        ],
        mm_per_km=profile.mm_per_km,
        creep_mm_per_hour=profile.creep_mm_per_hour,
        period_s=period_s,
        profile_sha256=profile.sha256,
    )
