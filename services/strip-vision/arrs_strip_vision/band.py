"""A ruled pen's straightened band, and the measurements that both tracers take on it."""

from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from arrs.profiles import RuledPen
from arrs_strip_vision.bands import columns
from arrs_strip_vision.ink import CELL_MM
from arrs_strip_vision.sheet import Zone
from arrs_strip_vision.signals import Bytes, Floats, Ints, compiled, running_median

# Ink fades and comes back over more than this.
FADING_MM = 30
# A pen is never expected to be fainter than this share of the strip's typical ink.
FAINTEST_SHARE = 0.5
# Below the first share of the pen's strength a cell is paper; from the second on it is fully ink.
PAPER_SHARE, INK_SHARE = 0.14, 0.45
# A coarse cell with less blank than this holds the pen's line.
INKED = 150


@dataclass(frozen=True)
class Band:
    ink: Bytes
    """(column, row), with rows rising from the pen's zero."""
    blank: Bytes
    """The same in coarse cells of 2 x 2, from 0 on ink to 255 on paper."""
    solid: Floats
    """For each column: the darkness from which a cell is fully ink."""
    zero_row: float
    span_rows: float

    def cut(self, first: int, last: int) -> "Band":
        """Both columns are even."""
        blank = self.blank[first // 2 : last // 2]
        return Band(self.ink[first:last], blank, self.solid[first:last], self.zero_row, self.span_rows)

    def coarse_row(self, share: Floats | float) -> Ints:
        return np.asarray((self.zero_row + share * self.span_rows + 0.5) // 2, int)

    def centres(self, low: Floats, high: Floats) -> tuple[Floats, Floats]:
        """In each column, the middle of the ink between two rows, and its greatest darkness over `solid`."""
        centre, peak = (low + high) / 2, np.zeros(len(low))
        _centres(self.ink, self._rows(low), self._rows(high), centre, peak)
        return centre, peak / self.solid

    def at(self, rows: Floats) -> Floats:
        """In each column, the darkness of one row over `solid`."""
        return np.asarray(self.ink[np.arange(len(rows)), self._rows(rows)] / self.solid)

    def upright_mm(self, rows: Floats) -> Floats:
        """In each column, the height of the unbroken ink through one row."""
        heights = np.zeros(len(rows))
        _heights(self.ink, self._rows(rows), self.solid, heights)
        return heights * CELL_MM

    def _rows(self, rows: Floats) -> Ints:
        return np.rint(rows).astype(int).clip(0, self.ink.shape[1] - 1)


def typical_strength(ink: Bytes) -> float:
    """The darkness of the pen's line in a typical column."""
    return float(np.quantile(cv2.blur(ink[:: len(ink) // 400 + 1], (2, 1)).max(axis=1), 0.6))


def make_band(ink: Bytes, pen: RuledPen, zone: Zone, strip_strength: float) -> Band:
    coarse = cast(Bytes, cv2.resize(ink, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    strength = running_median(coarse.max(axis=1), columns(FADING_MM) // 2)
    strength = np.maximum(strength, FAINTEST_SHARE * strip_strength)
    noise = max(float(np.median(np.quantile(coarse[:: len(coarse) // 64 + 1], 0.9, axis=1))), 1.5)
    paper = np.maximum(PAPER_SHARE * strength, 1.5 * noise)
    solid = np.maximum(INK_SHARE * strength, 3.5 * noise)
    _blanks(coarse, solid.astype(np.float32), (255 / (solid - paper)).astype(np.float32))
    return Band(
        ink, coarse, np.repeat(solid, 2), abs(pen.zero_mm - zone.y_mm[0]) / CELL_MM, pen.span_mm / CELL_MM
    )


@compiled
def _blanks(cells: Bytes, solid: Floats, gain: Floats) -> None:
    for column in range(len(cells)):
        line, top, slope = cells[column], solid[column], gain[column]
        for row in range(len(line)):
            line[row] = min(max(np.int32((top - np.float32(line[row])) * slope), 0), 255)


@compiled
def _centres(ink: Bytes, low: Ints, high: Ints, centre: Floats, peak: Floats) -> None:
    for column in range(len(ink)):
        for row in range(low[column], high[column] + 1):
            peak[column] = max(peak[column], ink[column, row])
        mass = moment = 0.0
        for row in range(low[column], high[column] + 1):
            weight = max(ink[column, row] - 0.3 * peak[column], 0.0)
            mass += weight
            moment += weight * row
        if mass > 0:
            centre[column] = moment / mass


@compiled
def _heights(ink: Bytes, rows: Ints, solid: Floats, heights: Floats) -> None:
    for column in range(len(ink)):
        for step in (-1, 1):
            row, missed = rows[column] + max(step, 0), 0
            while 0 <= row < ink.shape[1] and missed < 3:
                missed = missed + 1 if ink[column, row] < solid[column] else 0
                heights[column] += missed == 0
                row += step
