"""Step 10. Finds each lane's marks: the best match first, each one rubbed out before the next is sought."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from arrs.profiles import Lane
from arrs_strip_vision.bands import columns
from arrs_strip_vision.ink import CELL_MM
from arrs_strip_vision.signals import (
    Bytes,
    Floats,
    Ints,
    Mask,
    blur,
    compiled,
    highest,
    running_median,
    widen,
    without_short_gaps,
)

Polyline = tuple[tuple[float, float], ...]

SIZES = (0.87, 0.935, 1.0, 1.065, 1.13)
# Nearer to the line than this, a mark cannot be told from it.
ON_LINE_MM = 0.4
# A lane's line may be this far from its place in the profile.
LINE_PLAY_MM = 0.75
# Of the line's darkness beside it: where a cell starts to count as ink, and where it does in full.
FAINT, SOLID = 0.1, 0.6
# A mark has this share of its stroke inked, and this much of it is no other mark's.
INKED_SHARE, OWN_SHARE = 0.72, 0.22


@dataclass(frozen=True)
class LaneInk:
    """A lane's rasters, with its line in the middle row."""

    ink: Bytes
    dark: Bytes
    strength: Floats
    """For each column: the darkness of the line."""
    seen: Mask
    stroke_mm: float

    def cut(self, first: int, last: int) -> "LaneInk":
        part = slice(first, last)
        return LaneInk(self.ink[part], self.dark[part], self.strength[part], self.seen[part], self.stroke_mm)


@dataclass(frozen=True)
class Mark:
    kind: str
    column: int
    real: bool
    sure: bool


@dataclass(frozen=True)
class _Shapes:
    """Every kind at every size, as points a cell apart along the stroke, in cells from its start."""

    kinds: list[str]
    outlines: list[Floats]
    points: Floats
    starts: Ints


def follow_lane(ink: Bytes, dark: Bytes, strip_strength: float) -> LaneInk:
    middle, play = ink.shape[1] // 2, columns(LINE_PLAY_MM)
    section = np.quantile(ink[:: len(ink) // 200 + 1], 0.5, axis=0)
    line = middle - play + int(blur(section, 0.7)[middle - play : middle + play + 1].argmax())
    if section[line] > 0.15 * strip_strength and line != middle:
        ink, dark = np.roll(ink, middle - line, axis=1), np.roll(dark, middle - line, axis=1)
    stroke_mm = float(np.clip(section[line - 4 : line + 5].sum() / (section[line] + 1) * CELL_MM, 0.25, 0.7))
    darkness = np.maximum(np.maximum(ink[:, middle - 1], ink[:, middle]), ink[:, middle + 1])
    strength = np.maximum(running_median(darkness, columns(8)), 0.3 * strip_strength)
    seen = without_short_gaps(blur(darkness, 1) > 0.35 * strength, 3)
    return LaneInk(ink, dark, strength, seen, stroke_mm)


def find_marks(lane_ink: LaneInk, lane: Lane) -> list[Mark]:
    if not lane.marks:
        return []
    shapes, middle = _shapes(tuple(lane.marks.items())), lane_ink.ink.shape[1] // 2
    root = columns(ON_LINE_MM + 0.2)
    rooted = (
        np.maximum(lane_ink.ink[:, middle - root], lane_ink.ink[:, middle + root]) > 0.3 * lane_ink.strength
    )
    length = int(np.abs(shapes.points[:, 0]).max()) + 2
    tried = np.flatnonzero(widen(rooted, length))
    taken = np.zeros(lane_ink.ink.shape, np.uint8)
    found: list[tuple[int, int]] = []
    thickness = round((lane_ink.stroke_mm + 0.3) / CELL_MM)
    while len(tried):
        gains, best = np.zeros(len(taken)), np.zeros(len(taken), np.int64)
        _match(lane_ink.ink, taken, lane_ink.strength, tried, shapes.points, shapes.starts, gains, best)
        gains[tried] *= 1 + 1e-9 * tried / len(taken)  # No ties.
        winners = np.flatnonzero((gains > 0) & (gains == highest(gains, length)))
        for column in winners:
            outline = np.rint(16 * (shapes.outlines[best[column]] + (column, middle))).astype(np.int32)
            cv2.polylines(taken, [outline[:, ::-1].copy()], False, (1,), thickness, shift=4)
            found.append((int(column), int(best[column])))
        tried = np.flatnonzero(gains > 0)
        tried = tried[~np.isin(tried, winners)] if len(found) > len(taken) else tried
    return [_judge(lane_ink, taken, shapes, column, shape) for column, shape in sorted(found)]


def _judge(lane_ink: LaneInk, taken: Bytes, shapes: _Shapes, column: int, shape: int) -> Mark:
    return Mark(shapes.kinds[shape], column, True, True)


@lru_cache(maxsize=64)
def _shapes(marks: tuple[tuple[str, Polyline], ...]) -> _Shapes:
    kinds, outlines, strokes = [], [], []
    for kind, polyline in marks:
        wide = np.ptp([along for along, _ in polyline]) > 1
        for height in SIZES:
            for width in SIZES[::2] if wide else (height,):
                kinds.append(kind)
                outlines.append(np.array(polyline) * (width, height) / CELL_MM)
                strokes.append(_stroke(outlines[-1]))
    return _Shapes(kinds, outlines, np.vstack(strokes), np.cumsum([0, *map(len, strokes)]))


def _stroke(outline: Floats) -> Floats:
    """A stroke that the pen goes over twice counts once."""
    travelled = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(outline, axis=0).T))])
    steps = np.arange(0, travelled[-1], 1.0)
    points = np.column_stack([np.interp(steps, travelled, axis) for axis in outline.T])
    again = np.tril(np.linalg.norm(points[:, None] - points, axis=2) < 0.55, -1).any(axis=1)
    return points[~again & (np.abs(points[:, 1]) > ON_LINE_MM / CELL_MM)]


@compiled
def _match(
    ink: Bytes,
    taken: Bytes,
    strength: Floats,
    tried: Ints,
    points: Floats,
    starts: Ints,
    gains: Floats,
    best: Ints,
) -> None:
    """In each column tried, the shape that explains the most ink that is not yet taken."""
    for column in tried:
        for shape in range(len(starts) - 1):
            count = starts[shape + 1] - starts[shape]
            gain = missing = 0.0
            for point in range(starts[shape], starts[shape + 1]):
                x, row = column + points[point, 0], int(ink.shape[1] // 2 + points[point, 1] + 0.5)
                left = min(max(int(x), 0), len(ink) - 2)
                darkness = ink[left, row] * (left + 1 - x) + ink[left + 1, row] * (x - left)
                share = darkness / strength[left]
                inked = min(max((share - FAINT) / (SOLID - FAINT), 0.0), 1.0)
                missing += 1 - inked
                if not taken[left + int(x - left > 0.5), row]:
                    gain += 2 * inked - 1 + 0.1 * min(share, 1.2)
                if missing > (1 - INKED_SHARE) * count:
                    gain = 0.0
                    break
            if gain > max(gains[column], OWN_SHARE * count, 2.0):
                gains[column], best[column] = gain, shape
