"""Straightens each side of a card on a page, and cuts its boxes where their printed edges really are."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from arrs.layout import Layout, Rect, Slot
from arrs_card_ocr.frame import Pose, find_poses, shrink, shrinking
from arrs_card_ocr.ink import BOX_HEIGHT_PX, BOX_WIDTH_PX, cut_boxes, darkness

# Curled paper and a phone's lens move a field by up to this share of a box's width: 2 mm on the built-in card.
MAX_SHIFT_PX = round(0.36 * BOX_WIDTH_PX)
PAD_PX = 2 * MAX_SHIFT_PX
# A printed line stands out from the paper beside it by about 150. This is the faintest that counts.
MIN_LINE = 16
# With fewer of its fields where the layout puts them, a side is another form, or lies another way.
MIN_FOUND_SHARE = 0.6
# The sides and turns of one frame.
MAX_TRIES = 8


@dataclass(frozen=True, eq=False)
class CutField:
    slot: Slot
    rect: Rect
    """Where it is on this scan: the slot's place, moved by any curl."""
    boxes: NDArray[np.uint8]
    found: bool
    """Its printed boxes can be seen. If not, it may be torn off, covered or lost in glare."""


@dataclass(frozen=True, eq=False)
class CutSide:
    name: str
    mm_to_pixels: NDArray[np.float64]
    fields: list[CutField]


def find_sides(page: NDArray[np.uint8], layout: Layout) -> list[CutSide]:
    """The sides on an RGB page: none for another form, two for cards laid side by side on the glass."""
    grey = np.asarray(cv2.cvtColor(page, cv2.COLOR_RGB2GRAY), np.uint8)
    taken: list[tuple[Pose, CutSide]] = []
    tried: list[Pose] = []
    for pose in find_poses(grey, layout):
        # Marks may be torn off or blotted, so a page with no side yet is tried in spite of them.
        if len(tried) == MAX_TRIES + len(taken) or (taken and pose.marks_agree < 1):
            break
        if any(_same(pose, other) for other in tried) or any(_overlap(pose, other) for other, _ in taken):
            continue
        tried.append(pose)
        ink = darkness(_straighten(grey, pose, layout))
        fields = [cut_field(ink, slot, layout) for slot in layout.slots(pose.side) if slot.boxes]
        if np.mean([field.found for field in fields]) >= MIN_FOUND_SHARE:
            taken.append((pose, CutSide(pose.side, pose.mm_to_pixels, fields)))
    return [side for _, side in sorted(taken, key=lambda pair: pair[0].corners_px.sum())]


def cut_field(ink: NDArray[np.uint8], slot: Slot, layout: Layout) -> CutField:
    px_per_mm = _px_per_mm(layout)
    left, top = np.rint(PAD_PX + px_per_mm * slot.rect[:2]).astype(int).tolist()
    width, reach = slot.boxes * BOX_WIDTH_PX, MAX_SHIFT_PX + 3
    rows = ink[top - reach : top + BOX_HEIGHT_PX + reach, left : left + width]
    dy, levels = _find_lines(rows.reshape(len(rows), slot.boxes, -1).mean(axis=2), BOX_HEIGHT_PX)
    columns = ink[top + dy + 2 : top + dy + BOX_HEIGHT_PX - 2, left - reach : left + width + reach]
    dx, uprights = _find_lines(columns.mean(axis=0)[:, None], BOX_WIDTH_PX)
    x_mm, y_mm = (slot.rect[:2] + np.array([dx, dy]) / px_per_mm).tolist()
    return CutField(
        slot,
        slot.rect._replace(x_mm=x_mm, y_mm=y_mm),
        cut_boxes(ink, left + dx, top + dy, slot.boxes),
        # Writing along a line hides it, so a few may be missing.
        found=bool(levels.max(axis=0).min() > MIN_LINE and np.mean(uprights > MIN_LINE) >= 0.5)
        and bool(levels.max(axis=1).min() > MIN_LINE),
    )


def _find_lines(profiles: NDArray[np.float64], pitch_px: int) -> tuple[int, NDArray[np.float64]]:
    """The shift at which evenly spaced lines all show in some profiles, and how much each stands out."""
    ridges = profiles[2:-3] + profiles[3:-2] - profiles[:-5] - profiles[5:]
    shifts = np.arange(2 * MAX_SHIFT_PX + 1)
    combs = ridges[shifts[:, None] + np.arange(0, len(ridges) - shifts[-1], pitch_px)]
    # A sum of logarithms favours all lines faint over a few dark strokes.
    best = int(np.log(combs.clip(MIN_LINE / 4)).sum(axis=(1, 2)).argmax())
    return best - MAX_SHIFT_PX, combs[best]


def _px_per_mm(layout: Layout) -> NDArray[np.float64]:
    return np.array([BOX_WIDTH_PX, BOX_HEIGHT_PX]) / np.array(layout.box_mm)


def _straighten(grey: NDArray[np.uint8], pose: Pose, layout: Layout) -> NDArray[np.uint8]:
    """The side at reading's scale. It is sampled twice as finely and averaged, so that no stroke is missed."""
    px_per_mm = _px_per_mm(layout)
    size = np.ceil(px_per_mm * (layout.width_mm, layout.height_mm) + 2 * PAD_PX).astype(int)
    step_mm, first_mm = 0.5 / px_per_mm, (0.25 - PAD_PX) / px_per_mm
    to_mm = np.vstack([np.column_stack([np.diag(step_mm), first_mm]), (0, 0, 1)])
    page_px_per_mm = cv2.arcLength(pose.corners_px, True) / (2 * sum(layout.frame.rect_mm[2:]))
    factor = max(1, int(page_px_per_mm / (1.4 * px_per_mm.max())))
    fine = cv2.warpPerspective(
        shrink(grey, factor),
        shrinking(factor) @ pose.mm_to_pixels @ to_mm,
        (2 * size).tolist(),
        flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
        borderMode=cv2.BORDER_REPLICATE,
    )
    return shrink(np.asarray(fine, np.uint8), 2)


def _same(pose: Pose, other: Pose) -> bool:
    """The inside and the outside of one frame give the same poses."""
    apart_px = np.abs(pose.corners_px - other.corners_px).max()
    return pose.side == other.side and bool(apart_px < 0.002 * cv2.arcLength(pose.corners_px, True))


def _overlap(pose: Pose, other: Pose) -> bool:
    return cv2.intersectConvexConvex(pose.corners_px, other.corners_px)[0] > 0
