"""Finds the card's thick frame on a page, and from its marks which side it is and which way up."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from arrs.layout import Layout, Rect

# The search is made on a copy about this long, where the frame is 3 to 20 px thick.
SEARCH_PX = 1100
_THINNEST, _THICKEST = np.ones((3, 3), np.uint8), np.ones((35, 35), np.uint8)
# Print has at most this share of the light of the paper around it.
PRINT_LIGHT = 0.6
# A frame smaller than this share of the page is too coarse to read.
MIN_AREA_SHARE = 0.04
MAX_OUTLINES = 6
# How far a frame's edge may lie from its first outline, as a share of the outline's perimeter.
REACH_SHARE = 0.005

Points = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Pose:
    """One way that a side could lie on the page."""

    side: str
    mm_to_pixels: NDArray[np.float64]
    corners_px: Points
    marks_agree: float
    """1 when this side's marks are all there, and no other's."""


def find_poses(grey: NDArray[np.uint8], layout: Layout) -> list[Pose]:
    """Every side and quarter turn for each frame on the page, those that the marks favour first."""
    factor = max(1, round(max(grey.shape) / SEARCH_PX))
    if min(grey.shape) < factor * len(_THICKEST):
        return []
    small = shrink(grey, factor)
    paper = cv2.convertScaleAbs(cv2.morphologyEx(small, cv2.MORPH_CLOSE, _THICKEST), alpha=PRINT_LIGHT)
    bold = np.asarray(cv2.morphologyEx((small < paper).astype(np.uint8), cv2.MORPH_OPEN, _THINNEST), np.uint8)
    centre_line = np.array(Rect(*layout.frame.rect_mm).grown(-layout.frame.thickness_mm / 2).corners(), "f4")
    to_page = np.linalg.inv(shrinking(factor))
    poses = []
    for outline in _outlines(bold):
        fitted = _fit_edges(bold, outline)
        for corners in [] if fitted is None else [np.roll(fitted, turn, axis=0) for turn in range(4)]:
            to_small = cv2.getPerspectiveTransform(centre_line, corners)
            for side in layout.side_names:
                agreement = _marks_agree(bold, to_small, layout, side)
                poses.append(Pose(side, to_page @ to_small, factor * corners, agreement))
    return sorted(poses, key=lambda pose: -pose.marks_agree)


def shrink(grey: NDArray[np.uint8], factor: int) -> NDArray[np.uint8]:
    height, width = (size // factor for size in grey.shape)
    whole = grey[: height * factor, : width * factor]
    return np.asarray(cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA), np.uint8)


def shrinking(factor: int) -> NDArray[np.float64]:
    """The homography from an image's pixels to those that `shrink` gives."""
    shift = (1 / factor - 1) / 2
    return np.array([[1 / factor, 0, shift], [0, 1 / factor, shift], [0, 0, 1]])


def _outlines(bold: NDArray[np.uint8]) -> Iterator[Points]:
    """Quadrilaterals around large shapes and holes, then around all long shapes, for a frame in pieces."""
    contours, _ = cv2.findContours(bold, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    long = [contour for contour in contours if max(cv2.boundingRect(contour)[2:]) > max(bold.shape) / 6]
    hulls = sorted(map(cv2.convexHull, long), key=cv2.contourArea, reverse=True)[:MAX_OUTLINES]
    for hull in hulls + ([cv2.convexHull(np.vstack(hulls))] if hulls else []):
        if len(hull) >= 4 and cv2.contourArea(hull) > MIN_AREA_SHARE * bold.size:
            yield cv2.approxPolyN(hull.astype(np.float32), 4).reshape(-1, 2)


def _fit_edges(bold: NDArray[np.uint8], outline: Points) -> Points | None:
    """The corners of the frame's centre line, from a line fitted to each edge. A torn corner does no harm."""
    reach = round(REACH_SHARE * cv2.arcLength(outline, True))
    offsets = np.arange(-reach, reach + 1)
    lines = []
    for start, end in zip(outline, np.roll(outline, -1, axis=0), strict=True):
        along = start + np.linspace(0.04, 0.96, 40)[:, None] * (end - start)
        across = (end - start)[::-1] * (1, -1) / np.linalg.norm(end - start)
        hits = _sample(bold, along[:, None] + offsets[:, None] * across)
        found = hits.any(axis=1)
        if found.mean() < 0.4:
            return None
        middles = along[found] + (hits[found] @ offsets / hits[found].sum(axis=1))[:, None] * across
        dx, dy, x, y = cv2.fitLine(middles.astype(np.float32), cv2.DIST_L1, 0, 0.01, 0.001).ravel()
        lines.append((dy, -dx, dx * y - dy * x))
    crossings = np.cross(lines, np.roll(lines, 1, axis=0))
    if np.abs(crossings[:, 2]).min() < 0.3:  # Neighbouring edges are nearly parallel.
        return None
    return (crossings[:, :2] / crossings[:, 2:]).astype(np.float32)


def _marks_agree(bold: NDArray[np.uint8], mm_to_pixels: Any, layout: Layout, side: str) -> float:
    marks = sorted({mark for name in layout.side_names for mark in layout.marks(name)})
    probes_mm = np.array([mark.grown(-min(mark[2:]) / 3).corners() for mark in marks])
    dark = _sample(bold, cv2.perspectiveTransform(probes_mm, mm_to_pixels)).mean(axis=1) > 0.5
    return float(np.mean(dark == [mark in layout.marks(side) for mark in marks]))


def _sample(image: NDArray[np.uint8], points: Any) -> NDArray[np.uint8]:
    return np.asarray(cv2.remap(image, points.astype(np.float32), None, cv2.INTER_NEAREST), np.uint8)
