"""Step 11. Tells marks from the specks, blots, creases and handwriting that also match their shapes.

A mark has the colour, the darkness and the width of its lane's line all along, is rooted on it, and ends where
its shape does. A small network weighs how far a match departs from that. It sees no kind and no profile, and
`tools/train-mark-judge` fits it to simulated lanes.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from arrs.profiles import Lane
from arrs_strip_vision.bands import columns
from arrs_strip_vision.lanes import LaneInk
from arrs_strip_vision.marks import Match, find_matches
from arrs_strip_vision.shapes import ROOT_CELLS, shapes_of
from arrs_strip_vision.signals import Floats, runs, without_short_runs

JUDGE = Path(__file__).with_name("mark_judge.npz")
# Between these odds, a person decides.
UNSURE = 0.1, 0.85
# Something of another colour hides what is under it from this darkness on (of 255).
OPAQUE = 110
# A whole mark can hide under a blot this long.
BLOT_MM = 1.5


@dataclass(frozen=True)
class Mark:
    kind: str
    column: int
    real: bool
    sure: bool


def find_marks(ink: LaneInk, lane: Lane) -> list[Mark]:
    """Marks that are there or may be, in order."""
    choices = candidates(ink, lane)
    if not choices:
        return []
    odds, marks = iter(_judge(describe(ink, choices)).tolist()), []
    for choice in choices:
        chances = [next(odds) for _ in choice]
        best, total = choice[int(np.argmax(chances))], sum(chances)
        if total > UNSURE[0]:
            sure = max(chances) / max(total, 1) > UNSURE[1]
            marks.append(Mark(best.shape.kind, best.column, total > 0.5, sure))
    return marks


def blots(ink: LaneInk, lane: Lane) -> list[tuple[int, int]]:
    """The spans of columns in which a whole mark could be hidden."""
    rows, line = (
        np.arange(ROOT_CELLS, max(columns(0.7 * lane.reach_mm), ROOT_CELLS + 1)),
        ink.strength[:, None],
    )
    covered = np.zeros(len(line), bool)
    for side in (ink.middle - rows, ink.middle + rows):
        covered |= ((ink.ink[:, side] > line) | (ink.dark[:, side] > np.maximum(OPAQUE, line))).mean(
            axis=1
        ) > 0.85
    return runs(without_short_runs(covered, columns(BLOT_MM)))


def candidates(ink: LaneInk, lane: Lane) -> list[tuple[Match, ...]]:
    return find_matches(ink, shapes_of(lane, ink.stroke, ink.middle)) if lane.marks else []


def describe(ink: LaneInk, choices: Sequence[tuple[Match, ...]]) -> Floats:
    """One row for each match: in each region, how the ink and the darkness differ from a clean mark's."""
    owners = np.zeros(ink.ink.shape, np.uint8)
    for best, *_ in choices:
        owners[ink.at(best.column, best.shape.body[0])] += 1
    rows = []
    for choice in choices:
        own = ink.at(choice[0].column, choice[0].shape.body[0])
        owners[own] -= 1
        for match in choice:
            regions, line = match.shape.regions, ink.strength[match.column]
            at = ink.at(match.column, regions.cells)
            excess = np.minimum(np.array([ink.ink[at], ink.dark[at]]) / line, 2.5) - regions.shares
            free = owners[at] == 0
            layers = np.vstack([excess, excess * free, ~free])
            means = np.add.reduceat(layers, regions.starts, axis=1) / np.diff(
                regions.starts, append=len(free)
            )
            highs = np.maximum.reduceat(layers[:4], regions.starts, axis=1)
            lows = np.minimum.reduceat(excess, regions.starts[:4], axis=1)[:, :3]
            size = np.log(match.shape.body[2] / 20), ink.stroke.sum() - 2, line / 128
            fit = match.fit, match.gain / choice[0].gain, len(choice) - 1
            rows.append(np.concatenate([means.ravel(), highs.ravel(), lows.ravel(), size, fit]))
        owners[own] += 1
    return np.array(rows, np.float32)


@cache
def _layers() -> list[Floats]:
    with np.load(JUDGE) as arrays:
        return [arrays[name].astype(np.float32) for name in arrays.files if name != "version"]


def _judge(features: Floats) -> Floats:
    """The chance that each is a mark. The last row of a layer's weights is its bias."""
    values = features
    for index, weights in enumerate(_layers()):
        values = np.einsum("mi,io->mo", values.clip(0) if index else values, weights[:-1]) + weights[-1]
    return np.asarray(1 / (1 + np.exp(-values[:, 0].clip(-30, 30))))
