"""A kind of mark, as one pen would draw it on the raster. Places are (along, down) in cells from its start."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from arrs.profiles import Lane
from arrs_strip_vision.ink import CELL_MM
from arrs_strip_vision.signals import Floats, Ints

# A mark is drawn at about 12 % more or less than its size.
SIZES = (0.87, 0.935, 1.0, 1.065, 1.13)
# Where a stroke has less than this share of its darkness, it is neither matched nor in the way.
FRINGE = 0.12
# A mark has left its line after this many cells, and is looked at up to that many to each side.
ROOT_CELLS, AROUND_CELLS = 4, 20


@dataclass(frozen=True)
class Regions:
    """The cells in and around a mark, in runs that each tell one thing about it."""

    cells: Ints
    shares: Floats
    """Of the line's darkness, what a clean mark leaves in each."""
    starts: Ints


@dataclass(frozen=True, eq=False)
class Shape:
    kind: str
    corners: Floats
    stroke: Floats
    """The share of the pen's darkness at 0, 1, 2... cells from the middle of a stroke."""
    reach: int
    """The rows of the raster on each side of the line."""

    @cached_property
    def body(self) -> tuple[Ints, Floats, int]:
        """The cells that it darkens clear of the line, from the middle of the stroke outwards; by how much;
        and how many of them are that middle."""
        low, high = self.corners.min(axis=0).astype(int) - 4, self.corners.max(axis=0).astype(int) + 5
        cells = np.mgrid[low[0] : high[0], low[1] : high[1]].reshape(2, -1).T
        cells = cells[self._darkness(np.abs(cells[:, 1])) < 2.5 * FRINGE]
        distance = self._offsets(cells)[0]
        order = np.argsort(distance, kind="stable")[: (self._darkness(distance) > FRINGE).sum()]
        return cells[order], self._darkness(distance[order]), int((distance <= 0.55).sum())

    @cached_property
    def regions(self) -> Regions:
        first, last = int(self.corners[:, 0].min()), int(self.corners[:, 0].max())
        cells = np.mgrid[first - AROUND_CELLS : last + AROUND_CELLS + 1, -self.reach : self.reach + 1]
        cells = cells.reshape(2, -1).T
        along, down = cells.T
        distance, side = self._offsets(cells)
        outside = distance - np.interp(-0.5, -self.stroke, np.arange(len(self.stroke)))
        line = self._darkness(np.abs(down))
        clear, height = line < 2.5 * FRINGE, np.abs(down) / np.abs(self.corners[:, 1]).max()
        tips = self.corners[np.abs(self.corners[:, 1]) > ROOT_CELLS]
        to_tip = np.hypot(along[:, None] - tips[:, 0], down[:, None] - tips[:, 1]).min(axis=1)
        at_tip = to_tip < distance + 1
        spine = clear & (distance <= 0.55)
        root = np.abs(down[spine]).min() + 1
        near, far = clear & (outside > 0.5) & (outside < 2.5), clear & (outside >= 2.5) & (outside < 5)
        beside, sparse = (along > first - 5) & (along < last + 5), (along % 2 == 0) & (down % 2 == 0)
        masks = [
            spine & (np.abs(down) <= root),
            spine & (height < 0.65),
            spine & (height >= 0.65),
            *(ring & ~at_tip & (side == way) for ring in (near, far) for way in (True, False)),
            near & at_tip,
            far & at_tip,
            clear & beside & (outside >= 2.5) & (np.abs(down) <= root + 3),
            beside & (down == 0),
            sparse & clear & (outside >= 5) & (outside < 10),
            sparse & clear & (outside >= 10),
            sparse & (np.abs(down) > self.reach - 5),
        ]
        # A region that this shape lacks is stood in for by the cell furthest from it.
        members = [np.flatnonzero(mask) if mask.any() else distance.argmax(keepdims=True) for mask in masks]
        at = np.concatenate(members)
        shares = np.maximum(self._darkness(distance[at]), line[at])
        return Regions(cells[at], shares, np.cumsum([0, *map(len, members[:-1])]))

    def _darkness(self, distance: Floats | Ints) -> Floats:
        return np.interp(distance, np.arange(len(self.stroke)), self.stroke)

    def _offsets(self, cells: Ints) -> tuple[Floats, Floats]:
        """Each cell's distance to the polyline, and whether it lies after the nearest point of it."""
        sides = np.diff(self.corners, axis=0)[:, :, None]
        along, down = cells[:, 0] - self.corners[:-1, :1], cells[:, 1] - self.corners[:-1, 1:]
        part = ((along * sides[:, 0] + down * sides[:, 1]) / ((sides**2).sum(axis=1) + 1e-9)).clip(0, 1)
        along, down = along - part * sides[:, 0], down - part * sides[:, 1]
        squares = along**2 + down**2
        nearest = squares.argmin(axis=0), np.arange(len(cells))
        return np.sqrt(squares[nearest]), along[nearest] > 0


def shapes_of(lane: Lane, stroke: Floats, reach: int) -> list[Shape]:
    shapes = []
    for kind, polyline in lane.marks.items():
        wide = np.ptp([along for along, _ in polyline]) > 1
        for height in SIZES:
            for width in SIZES[::2] if wide else (height,):
                shapes.append(Shape(kind, np.array(polyline) * (width, height) / CELL_MM, stroke, reach))
    return shapes
