"""A ruled pen's straightened band, and the measurements that both tracers take on it."""

from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from arrs.profiles import RuledPen
from arrs_strip_vision.bands import columns
from arrs_strip_vision.ink import CELL_MM
from arrs_strip_vision.sheet import Zone
from arrs_strip_vision.signals import Bytes, Floats, Ints, compiled, drawn, running_median

# Ink fades and comes back over more than this.
FADING_MM = 70
# The pen is among the fainter of the darkest things in each column, since some are handwriting.
FAINT_QUANTILE = 0.35
# Ink this many times as dark as the pen is something else, and counts as this blank.
BOLD_SHARE, BOLD_BLANK = 1.9, 50
# A pen is never expected to be fainter than this share of the strip's typical ink.
FAINTEST_SHARE = 0.42
# A column with nothing darker than this share of it says nothing of the pen.
BLANK_SHARE = 0.22
# Below the first share of the pen's strength a cell is paper; from the second on it is fully ink.
PAPER_SHARE, INK_SHARE = 0.16, 0.5
# A coarse cell with less blank than this holds the pen's line.
INKED = 150
# A stroke is unbroken across fewer rows than this.
BREAK_ROWS = 3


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
        return (self._reach(rows, 1) - self._reach(rows, -1)) * CELL_MM

    def lowest_ink(self, rows: Floats) -> Floats:
        """In each column, the row where the unbroken ink through one row ends on the side of zero."""
        return self._reach(rows, -1)

    def _reach(self, rows: Floats, step: int) -> Floats:
        ends = self._rows(rows)
        _walk(self.ink, self.solid, step, ends)
        return ends + step / 2

    def _rows(self, rows: Floats) -> Ints:
        return np.rint(rows).astype(int).clip(0, self.ink.shape[1] - 1)


def typical_strength(ink: Bytes) -> float:
    """The darkness of the pen's line in a typical column."""
    darkest = cv2.blur(ink[:: len(ink) // 400 + 1], (2, 1)).max(axis=1)
    return float(np.median(darkest[drawn(darkest)]))


def make_band(ink: Bytes, pen: RuledPen, zone: Zone, strip_strength: float) -> Band:
    coarse = cast(Bytes, cv2.resize(ink, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
    darkest = coarse.max(axis=1)
    darkest = np.where(darkest > BLANK_SHARE * strip_strength, darkest, strip_strength)
    strength = running_median(darkest, columns(FADING_MM) // 2, FAINT_QUANTILE).clip(
        FAINTEST_SHARE * strip_strength
    )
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
        bold = top * np.float32(BOLD_SHARE / INK_SHARE)
        for row in range(len(line)):
            darkness = np.float32(line[row])
            line[row] = min(
                max(np.int32((top - darkness) * slope), BOLD_BLANK if darkness > bold else 0), 255
            )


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
def _walk(ink: Bytes, solid: Floats, step: int, ends: Ints) -> None:
    for column in range(len(ink)):
        row = ends[column]
        while 0 <= row < ink.shape[1] and abs(row - ends[column]) <= BREAK_ROWS:
            if ink[column, row] >= solid[column]:
                ends[column] = row
            row += step
