"""Step 1. Follows the paper as it wanders across the scan, by its ruling alone.

Lines are averaged into slabs about 2 mm long. Whatever runs along the paper stays sharp in a slab, and the
rest fades. Each slab is laid on one cross-section of the ruling, so neither edges nor backing matter.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import cast

import cv2
import numpy as np

from arrs_strip_vision.paths import cheapest_path
from arrs_strip_vision.scan import Scan
from arrs_strip_vision.signals import Bytes, Floats, Ints, Mask, smooth, without_short_runs

SLABS_PER_WIDTH = 52
SLABS_PER_BLOCK = 64
# Medians over the strip are taken on this many slabs.
SAMPLE_SLABS = 240
# A ruled line is narrower than this share of the scan's width (1.5 mm in 110).
LINE_SHARE = 1 / 70
# Ridges are capped at this quantile, so that a bold streak of dust counts no more than a ruled line.
RIDGE_CAP_QUANTILE = 0.97
# What a path pays for each pixel of wander, where a slab that matches nothing costs 255.
WANDER_COST = 12
# A slab shows paper if it matches the ruling at least this well, next to the typical slab.
PAPER_MATCH = 0.35
# Paper shrinks evenly over this many slabs.
ZOOM_SLABS = 20


@dataclass(frozen=True)
class Survey:
    """Where the paper lies. A `place` across it is a pixel of the common cross-section."""

    slabs: Bytes
    """(slab, pixel, RGB)"""
    slab_lines: int
    shift: Floats
    """Each slab's pixel of place 0."""
    zoom: Floats
    """Each slab's pixels for one place."""
    on_paper: Mask

    @property
    def width(self) -> int:
        return int(self.slabs.shape[1])

    @property
    def sample(self) -> Ints:
        """Slabs of paper, spread over the whole length."""
        paper = np.flatnonzero(self.on_paper)
        return paper[:: -(-len(paper) // SAMPLE_SLABS)]

    def straight(self, image: Bytes | Floats, slabs: Ints, places: Floats | None = None) -> Floats:
        """`image`, which has a row for each of `slabs`, without its wander."""
        places = np.arange(self.width, dtype=np.float32) if places is None else places.astype(np.float32)
        pixels = (
            self.shift[slabs, None].astype(np.float32) + self.zoom[slabs, None].astype(np.float32) * places
        )
        rows = np.broadcast_to(np.arange(len(slabs), dtype=np.float32)[:, None], pixels.shape)
        source = image.astype(np.float32, copy=False)
        return cast(Floats, cv2.remap(source, pixels, rows, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE))

    def at_lines(self, lines: Floats) -> tuple[Floats, Floats]:
        """The shift and the zoom at lines of the scan."""
        middles = (np.arange(len(self.slabs)) + 0.5) * self.slab_lines - 0.5
        return np.interp(lines, middles, self.shift), np.interp(lines, middles, self.zoom)


def survey_scan(scan: Scan) -> Survey:
    lines = round(scan.width / SLABS_PER_WIDTH)
    slabs = np.empty((scan.length // lines, scan.width, 3), np.uint8)
    for index, block in enumerate(scan.blocks(lines * SLABS_PER_BLOCK)):
        count, first = len(block) // lines, index * SLABS_PER_BLOCK
        sums = block[: count * lines].reshape(count, lines, scan.width, 3).sum(axis=1, dtype=np.uint16)
        slabs[first : first + count] = (sums + lines // 2) // lines
    ridge = _capped_ridges(slabs)
    survey = Survey(slabs, lines, _wander(ridge), np.ones(len(slabs)), np.ones(len(slabs), bool))
    for _ in range(2):
        survey = _refine(survey, ridge)
    return survey


def ridges(grey: Bytes, paper_level: float) -> Floats:
    """How much darker each pixel is than the paper on both sides of it, from 0 to 1."""
    kernel = np.ones((1, int(grey.shape[1] * LINE_SHARE) | 1), np.uint8)
    paper = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, kernel)
    return cast(Floats, (paper - grey) / np.maximum(paper, np.float32(paper_level / 2 + 1)))


def _batches(count: int) -> Iterator[Ints]:
    for first in range(0, count, 256):
        yield np.arange(first, min(first + 256, count))


def _capped_ridges(slabs: Bytes) -> Bytes:
    grey = cast(Bytes, cv2.cvtColor(slabs, cv2.COLOR_RGB2GRAY))
    sample = grey[:: len(grey) // 32 + 1]
    level = float(np.quantile(sample, 0.75))
    cap = max(float(np.quantile(ridges(sample, level), RIDGE_CAP_QUANTILE)), 0.02)
    for batch in _batches(len(grey)):
        # A soft cap keeps each line's middle where it is.
        ridge = ridges(grey[batch], level) ** 2
        grey[batch] = cv2.GaussianBlur(255 * ridge / (ridge + np.float32(cap**2)), (5, 1), 1)
    return grey


def _wander(ridge: Bytes) -> Floats:
    """Each slab's shift in whole pixels: the best path through its matches with a typical slab."""
    reach = ridge.shape[1] // 4
    size = cv2.getOptimalDFTSize(ridge.shape[1] + reach)

    def spectra(rows: Bytes) -> Floats:
        centred = rows - rows.mean(axis=1, keepdims=True, dtype=np.float32)
        return np.fft.rfft(centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1), size)

    few = spectra(ridge[:: len(ridge) // 12 + 1])
    agreement = np.fft.irfft(few[:, None] * few.conj(), size).max(axis=2).sum(axis=1)
    typical = few[agreement.argmax()].conj()
    blank = np.empty((len(ridge), 2 * reach + 1), np.uint8)
    for batch in _batches(len(ridge)):
        match = np.fft.irfft(spectra(ridge[batch]) * typical, size)
        blank[batch] = 255 * (1 - np.hstack([match[:, -reach:], match[:, : reach + 1]]).clip(0, 1))
    path = cheapest_path(blank, np.zeros(blank.shape[1]), WANDER_COST)
    return (path[:-1] + path[1:]) / 2 - reach


def _refine(survey: Survey, ridge: Bytes) -> Survey:
    """One Gauss-Newton step on each slab's shift and zoom, against the median cross-section.

    The step is scaled by the slab's own slopes, since blank paper lacks the lanes that the section has.
    """
    section = np.median(survey.straight(ridge[survey.sample], survey.sample), axis=0)
    slope, places = np.gradient(section), np.arange(survey.width)
    middle = (slope**2 * places).sum() / ((slope**2).sum() + 1e-9)
    moments = slope * (places - middle) ** np.arange(3)[:, None]
    level = section - section.mean()
    basis = np.vstack([level / (level @ level + 1e-9), moments[:2], -np.gradient(moments, axis=1)])
    sums = [
        np.einsum("sp,bp->sb", survey.straight(ridge[batch], batch), basis.astype(np.float32))
        for batch in _batches(len(ridge))
    ]
    match, error, error_moment, stiff, stiff_moment, stiff_inertia = np.vstack(sums).T.astype(float)
    determinant = stiff * stiff_inertia - stiff_moment**2
    on_paper = without_short_runs((match > PAPER_MATCH * np.quantile(match, 0.75)) & (determinant > 0), 2)
    if not on_paper.any():
        return survey
    stretch = (stiff * error_moment - stiff_moment * error) / np.maximum(determinant, 1e-9)
    zoom = smooth(survey.zoom - stretch.clip(-2 / survey.width, 2 / survey.width), on_paper, ZOOM_SLABS)
    slide = (error + stiff_moment * (zoom - survey.zoom)) / np.maximum(stiff, 1e-9)
    centre = smooth(survey.shift + survey.zoom * middle - slide.clip(-1, 1), on_paper, 1)
    return replace(survey, shift=centre - zoom * middle, zoom=zoom, on_paper=on_paper)
