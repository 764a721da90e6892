"""Step 11. Tells marks from the specks, blots, creases and handwriting that also match their shapes.

A mark has the colour, the darkness and the width of its lane's line all along, is rooted on it, and ends
where its shape does. A small network weighs how far a match departs from that. It sees no kind and no
profile, and `tools/train_mark_judge.py` fits it to simulated lanes.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from arrs.profiles import Lane
from arrs_strip_vision.bands import columns
from arrs_strip_vision.lanes import LaneInk
from arrs_strip_vision.marks import Match, find_matches
from arrs_strip_vision.shapes import ROOT_CELLS, Regions, Shape, half_width, shapes_of
from arrs_strip_vision.signals import Bytes, Floats, Ints, Mask, runs, without_short_runs

JUDGE = Path(__file__).with_name("mark_judge.npz")
# Between these odds, a person decides.
UNSURE = 0.1, 0.85
# The judge was fitted to this many marks of a kind for each false match. A lane with another ratio moves
# the log odds, by no more than that.
FITTED_RATIO, MOST_PRIOR = 0.55, 2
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
    matches = [match for choice in choices for match in choice]
    logits = _judge(describe(ink, choices))
    alone = iter(_chances(logits).tolist())
    here = iter(_chances(logits + _priors([match.shape.kind for match in matches], logits > 0)).tolist())
    marks = []
    for choice in choices:
        chances, by_looks = [next(here) for _ in choice], [next(alone) for _ in choice]
        best, real = int(np.argmax(chances)), sum(chances) > 0.5
        # A mark is neither dismissed nor doubted just for being of a rare kind.
        if max(sum(chances), sum(by_looks)) > UNSURE[0]:
            sure = real and any(odds[best] / max(sum(odds), 1) > UNSURE[1] for odds in (chances, by_looks))
            marks.append(Mark(choice[best].shape.kind, choice[best].column, real, sure))
    return marks


def _priors(kinds: Sequence[str], real: Mask) -> Floats:
    """For each match: how much commoner its kind is, next to false matches, than in the fitting."""
    counts = Counter(kind for kind, is_real in zip(kinds, real, strict=True) if is_real)
    ratios = np.array([counts[kind] + 1 for kind in kinds]) / ((~real).sum() + 2)
    return np.asarray(np.log(ratios / FITTED_RATIO).clip(-MOST_PRIOR, MOST_PRIOR))


def _chances(logits: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-logits.clip(-30, 30))))


def blots(ink: LaneInk, lane: Lane) -> list[tuple[int, int]]:
    """The spans of columns in which a whole mark could be hidden."""
    reach = max(columns(0.7 * lane.reach_mm), ROOT_CELLS + 1)
    covered = np.zeros(len(ink.strength), bool)
    for way in (-1, 1):
        rows = ink.middle + way * np.linspace(ROOT_CELLS + 1, reach, 4).astype(int)
        opaque = np.maximum(OPAQUE, ink.strength) < ink.dark[:, rows].T
        covered |= (opaque | (ink.strength < ink.ink[:, rows].T)).all(axis=0)
    return runs(without_short_runs(covered, columns(BLOT_MM)))


def candidates(ink: LaneInk, lane: Lane) -> list[tuple[Match, ...]]:
    return find_matches(ink, shapes_of(lane, ink.stroke, ink.middle)) if lane.marks else []


def describe(ink: LaneInk, choices: Sequence[tuple[Match, ...]]) -> Floats:
    """One row for each match: in each region, how the ink and the darkness differ from a clean mark's."""
    owners = np.zeros(ink.ink.shape, np.uint8)
    by_shape: dict[Shape, list[int]] = defaultdict(list)
    context: list[tuple[float, ...]] = []
    matches: list[int] = []
    stroke = half_width(ink.stroke)
    for choice in choices:
        owners[ink.at(choice[0].column, choice[0].shape.body[0])] += 1
        for match in choice:
            by_shape[match.shape].append(len(matches))
            matches.append(match.column)
            size = np.log(match.shape.body[2] / 20), ink.strength[match.column] / 128, stroke
            context.append((*size, match.fit, match.gain / choice[0].gain, match is choice[0], len(choice)))
    at = np.array(matches)
    looks = np.vstack([_looks(ink, owners, shape.regions, at[rows]) for shape, rows in by_shape.items()])
    return np.hstack([looks[np.argsort(np.concatenate([*by_shape.values()]))], context], dtype=np.float32)


def _looks(ink: LaneInk, owners: Bytes, regions: Regions, at: Ints) -> Floats:
    cells = (at[:, None] + regions.cells[:, 0]) * owners.shape[1] + ink.middle + regions.cells[:, 1]
    shares = np.array([ink.ink.take(cells), ink.dark.take(cells)]) / ink.strength[at, None].astype(np.float32)
    excess = np.minimum(shares, 2.5) - regions.shares.astype(np.float32)
    free = owners.take(cells) <= regions.own
    layers = np.concatenate([excess, excess * free, ~free[None]])
    means = np.add.reduceat(layers, regions.starts, axis=2) / np.diff(regions.starts, append=cells.shape[1])
    highs = np.maximum.reduceat(layers[:4], regions.starts, axis=2)
    lows = np.minimum.reduceat(excess[:, :, : regions.starts[3]], regions.starts[:3], axis=2)
    return np.hstack([*means, *highs, *lows])


@cache
def _layers() -> list[Floats]:
    with np.load(JUDGE) as arrays:
        return [arrays[name].astype(np.float32) for name in arrays.files if name != "version"]


def _judge(features: Floats) -> Floats:
    """The log odds that each is a mark. The last row of a layer's weights is its bias."""
    values = features
    for index, weights in enumerate(_layers()):
        values = np.einsum("mi,io->mo", values.clip(0) if index else values, weights[:-1]) + weights[-1]
    return values[:, 0]
