"""Step 6. Follows the speed pen: the best path in coarse cells, then the middle of its stroke."""

from dataclasses import dataclass, replace

import numpy as np

from arrs.profiles import SpeedPen
from arrs_strip_vision.band import INKED, Band
from arrs_strip_vision.bands import columns
from arrs_strip_vision.ink import CELL_MM
from arrs_strip_vision.paths import cheapest_path
from arrs_strip_vision.signals import (
    Bytes,
    Floats,
    Ints,
    Mask,
    compiled,
    highest,
    lowest,
    runs,
    smooth,
    widen,
    without_short_gaps,
)

# The cost of crossing a blank cell upwards, at zero and at full scale, next to 1 for crossing it along.
# For a given distance, a train changes speed far more easily when it is slow.
CLIMB = 0.08, 0.7
DRAG = 5
# Half a stroke, with its blur and the play of a coarse cell.
STROKE_MM = 0.42
# Ink shorter than this between two gaps is a speck.
SPECK_MM = 1.25
HALF_STROKE_MM = 0.2
# A dip is judged by the speed this far to each side. A stroke from zero is at least that tall.
DIP_MM, FOOT_MM = 1.5, 1.5
# The pen shivers over less than this; smoothing is left out where speed changes by more than that.
SHIVER_MM, STEADY_KMH = 0.25, 3
# A stroke down to zero may be broken for this share of its length.
STEM_BREAKS = 0.3


@dataclass(frozen=True)
class SpeedTrace:
    """One value for each column."""

    kmh: Floats
    seen: Mask
    """The pen left ink here. Elsewhere `kmh` is a guess."""
    darkness: Floats
    smudged: Mask
    """Other ink lies over the line."""
    down: Mask
    """The line goes down to zero here, if only as one stroke, down and up again."""
    foot: Mask
    """A stroke rises from zero here, whether or not the path took it."""

    def only(self, trusted: Mask) -> "SpeedTrace":
        return replace(self, seen=self.seen & trusted, down=self.down & trusted, foot=self.foot & trusted)


def trace_speed(band: Band, pen: SpeedPen, still: Mask | None = None) -> SpeedTrace:
    """Where `still` is known, the path is held at zero, which keeps it from cutting across a narrow dip."""
    zero = int(band.coarse_row(0))
    pins = None if still is None else np.where(still.reshape(-1, 2).any(axis=1), zero, -1)
    path = cheapest_path(band.blank, np.linspace(*CLIMB, band.blank.shape[1]), DRAG, pins)
    low, high = np.minimum(path[:-1], path[1:]), np.maximum(path[:-1], path[1:])
    inked, stem = np.zeros((2, len(low)))
    _along_path(band.blank, low, high, zero, inked, stem)
    reach = STROKE_MM / CELL_MM
    bottom, top = np.repeat(2 * low + 0.5 - reach, 2), np.repeat(2 * high + 0.5 + reach, 2)
    rows, peak = band.centres(bottom, top)
    seen = without_short_gaps(np.repeat(_without_specks(inked > 0.5, high - low), 2) & (peak > 0.7), 2)
    level = highest(top, 4) - lowest(bottom, 4) < 2 * reach + 3
    smudged = widen(
        level & (np.maximum(band.at(bottom - 1), band.at(top + 1)) > np.maximum(0.7 * peak, 1)), 2
    )
    kmh_per_row = pen.full_scale_kmh / band.span_rows
    kmh = ((rows - band.zero_row) * kmh_per_row).clip(0)
    sharp, soft = (smooth(kmh, seen & ~smudged, sigma) for sigma in (0.5, SHIVER_MM / CELL_MM))
    steady = highest(soft, columns(0.6)) - lowest(soft, columns(0.6)) < STEADY_KMH
    kmh = np.where(steady, soft, sharp)
    _deepen_dips(kmh, (band.lowest_ink(rows) - band.zero_row) * kmh_per_row, kmh_per_row)
    at_zero = band.blank[:, zero] < INKED
    foot = at_zero & (band.blank[:, zero : zero + columns(FOOT_MM) // 2].mean(axis=1) < INKED)
    down = np.repeat(at_zero & (stem > 1 - STEM_BREAKS), 2) & widen(seen, 4)
    return SpeedTrace(kmh, seen, peak * band.solid, smudged, down, np.repeat(foot, 2))


def dips(kmh: Floats) -> Mask:
    """The bottom of each sharp V."""
    reach = columns(DIP_MM)
    before, after = np.roll(kmh, reach), np.roll(kmh, -reach)
    return np.asarray((kmh == lowest(kmh, reach)) & (np.minimum(before, after) > 1.1 * kmh + 2))


def _deepen_dips(kmh: Floats, floor_kmh: Floats, kmh_per_row: float) -> None:
    """Where the two sides of a V run into each other, the speed is that of the end of their one stroke."""
    reach, half_stroke = columns(DIP_MM / 2), HALF_STROKE_MM / CELL_MM
    for at in np.flatnonzero(dips(kmh)):
        around = slice(max(at - reach, 0), at + reach + 1)
        tip = floor_kmh[around] < floor_kmh[around].min() + 3 * kmh_per_row
        inner = lowest(np.pad(tip, 1).astype(np.uint8), 1)[1:-1] > 0
        lowest_kmh = max(floor_kmh[around].min() + half_stroke * kmh_per_row, 0)
        kmh[around] = np.where(
            inner if inner.any() else tip, np.minimum(lowest_kmh, kmh[around]), kmh[around]
        )


def _without_specks(inked: Mask, climbs: Ints) -> Mask:
    """A run of ink counts by the length of the line in it, so that a steep stroke is no speck."""
    travelled = np.concatenate([[0], np.cumsum(np.hypot(climbs, 1))]) * 2 * CELL_MM
    for start, end in runs(without_short_gaps(inked, 2)):
        if travelled[end] - travelled[start] < SPECK_MM:
            inked[start:end] = False
    return inked


@compiled
def _along_path(blank: Bytes, low: Ints, high: Ints, zero: int, inked: Floats, stem: Floats) -> None:
    """The inked share of the path in each column, and of the way from there down to zero."""
    for column in range(len(blank)):
        for row in range(low[column], high[column] + 1):
            inked[column] += (blank[column, row] < INKED) / (high[column] - low[column] + 1)
        if blank[column, zero] < INKED:
            before, after, top = max(column - 1, 0), min(column + 1, len(blank) - 1), max(low[column], zero)
            for row in range(zero, top + 1):
                beside = min(blank[before, row], blank[column, row], blank[after, row])
                stem[column] += (beside < INKED) / (top - zero + 1)
