"""Step 3. Takes the blank paper out of the scan, and keeps what has the colour of the pens.

Colour selects the ink and darkness measures it, because a thin stroke loses its colour in a JPEG.
"""

from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from arrs_strip_vision.colours import LUMA, find_gates
from arrs_strip_vision.identify import Fit
from arrs_strip_vision.rectify import Survey
from arrs_strip_vision.signals import Bytes, Floats, Ints, Mask, compiled

# The side of a cell of every raster. A pen's stroke is two or three cells wide.
CELL_MM = 0.125
# Anything narrower than this lies on the paper (a blot); anything wider is the paper (a stain, a shadow).
WIDEST_BLOT_MM = 6
# The blank paper is estimated for this many rows at a time.
PAPER_ROWS = 4
# How far to each side a ruled line darkens the paper, focus included.
RULE_REACH_MM = 0.5
# The same for any line of the profile, which may be a little off its place.
LINE_REACH_MM = 0.9


@dataclass(frozen=True)
class Palette:
    """What this scan's blank paper and pens look like. Rows are cells, from the top edge."""

    places: Floats
    sensor: Floats
    """(pixel, RGB): the gain that undoes streaks of dust."""
    ruling: Floats
    """(row, RGB): the share of the paper's brightness that the ruling leaves."""
    gates: Floats
    """(row, 7): see `find_gates`."""


def rows_between(first_mm: float, second_mm: float, margin_mm: float = 0) -> slice:
    low, high = min(first_mm, second_mm) - margin_mm, max(first_mm, second_mm) + margin_mm
    return slice(max(round(low / CELL_MM), 0), round(high / CELL_MM) + 1)


def learn_palette(survey: Survey, fit: Fit) -> Palette:
    profile, sample = fit.profile, survey.sample[::2]
    y_mm = np.arange(PAPER_ROWS * (round(profile.width_mm / CELL_MM) // PAPER_ROWS + 1)) * CELL_MM
    places = fit.places(y_mm)
    rules = np.concatenate([[*pen.rules_mm, pen.full_mm] for pen in profile.ruled_pens])
    sensor = _sensor_gain(survey, fit, np.array([*rules, *(lane.y_mm for lane in profile.lanes)]))
    image = survey.slabs[sample] * sensor
    paper = _bare(image, survey, sample, places).repeat(PAPER_ROWS, axis=1) + np.float32(1)
    clear = survey.straight(image, sample, places) / paper
    ruled = np.abs(y_mm[:, None] - rules).min(axis=1) < RULE_REACH_MM
    ruling = _ruling(clear, ruled)
    bands = [rows_between(lane.y_mm, lane.y_mm, lane.reach_mm + 1.5) for lane in profile.lanes]
    bands += [rows_between(pen.zero_mm, pen.full_mm, 1) for pen in reversed(profile.ruled_pens)]
    gates = find_gates(1 - clear / ruling, 1 - ruling / ruling.max(axis=0), bands)
    return Palette(places.astype(np.float32), sensor, ruling, gates)


def separate(block: Bytes, first: int, survey: Survey, palette: Palette, rows: Ints) -> tuple[Bytes, Bytes]:
    """The darkness of all that is not blank paper, and of the ink alone, each as (line, one of `rows`)."""
    lines = first + np.arange(len(block))
    slab_of = np.minimum(lines // survey.slab_lines, len(survey.slabs) - 1)
    slabs = np.arange(max(slab_of[0] - 1, 0), min(slab_of[-1] + 2, len(survey.slabs)))
    paper = _bare(survey.slabs[slabs] * palette.sensor, survey, slabs, palette.places)
    shift, zoom = (values.astype(np.float32) for values in survey.at_lines(lines.astype(float)))
    dark, ink = np.empty((2, len(block), len(rows)), np.uint8)
    pixels = block.reshape(len(block), -1)
    pixels.flags.writeable = False  # One type for numba, whoever owns the block.
    sensor = np.rint(palette.sensor * 256).astype(np.uint32).ravel()
    table = np.vstack([palette.gates[rows].T, palette.ruling[rows].T]).astype(np.float32, order="C")
    places, slab_of = palette.places[rows], slab_of - slabs[0]
    _separate(pixels, sensor, shift, zoom, places, paper, slab_of, rows // PAPER_ROWS, table, dark, ink)
    return dark, ink


@compiled
def _separate(
    pixels: Bytes,
    sensor: Ints,
    shift: Floats,
    zoom: Floats,
    places: Floats,
    paper: Bytes,
    slab_of: Ints,
    paper_rows: Ints,
    table: Floats,
    dark: Bytes,
    ink: Bytes,
) -> None:
    """`table` has the seven gates of each row, then its ruling."""
    packed, straight = np.zeros(len(sensor) // 3, np.uint64), np.zeros(len(places), np.uint64)
    gain, last = np.zeros((3, len(places)), np.float32), np.float32(len(packed) - 1.01)
    whole, part = np.zeros(len(places), np.uint32), np.zeros(len(places), np.uint32)
    for line in range(len(pixels)):
        if line == 0 or slab_of[line] != slab_of[line - 1]:
            for row in range(len(places)):
                for channel in range(3):
                    level = np.float32(paper[slab_of[line], paper_rows[row], channel]) + np.float32(1)
                    gain[channel, row] = np.float32(1 / 1024) / (level * table[7 + channel, row])
        _pack(pixels[line], sensor, packed)
        for row in range(len(places)):
            at = np.int32(
                min(max(shift[line] + zoom[line] * places[row], np.float32(0)), last) * np.float32(256)
            )
            whole[row], part[row] = at >> 8, at & 255
        for row in range(len(places)):
            left, right = packed[whole[row]], packed[whole[row] + np.uint64(1)]
            straight[row] = left * np.uint64(256 - part[row]) + right * np.uint64(part[row])
        _select(straight, gain, table, dark[line], ink[line])


@compiled
def _pack(pixels: Bytes, sensor: Ints, packed: Ints) -> None:
    """Puts a pixel's three channels in one word, 21 bits apart, so that one product interpolates them all."""
    for at in range(len(packed)):
        red = np.uint32(pixels[3 * at] * sensor[3 * at]) >> 6
        green = np.uint32(pixels[3 * at + 1] * sensor[3 * at + 1]) >> 6
        blue = np.uint32(pixels[3 * at + 2] * sensor[3 * at + 2]) >> 6
        packed[at] = red | green << 21 | blue << 42


@compiled
def _select(straight: Ints, gain: Floats, gates: Floats, dark: Bytes, ink: Bytes) -> None:
    zero, one, full, channel = np.float32(0), np.float32(1), np.float32(255), np.uint64(2**21 - 1)
    for row in range(len(straight)):
        red = one - np.float32(np.int32(straight[row] & channel)) * gain[0, row]
        green = one - np.float32(np.int32(straight[row] >> np.uint64(21) & channel)) * gain[1, row]
        blue = one - np.float32(np.int32(straight[row] >> np.uint64(42))) * gain[2, row]
        darkness = max(LUMA[0] * red + LUMA[1] * green + LUMA[2] * blue, zero)
        tint = gates[0, row] * red + gates[1, row] * green + gates[2, row] * blue
        astray = abs(gates[3, row] * red + gates[4, row] * green + gates[5, row] * blue)
        dark[row] = np.int32(full * darkness)
        ink[row] = np.int32(full * min(darkness, max(tint - astray + gates[6, row], zero)))


def _bare(image: Floats, survey: Survey, slabs: Ints, places: Floats) -> Bytes:
    """Straight slabs with all that is narrow wiped off them, in a row for every PAPER_ROWS."""
    fine = cv2.convertScaleAbs(survey.straight(image, slabs, places[PAPER_ROWS // 4 :: PAPER_ROWS // 2]))
    coarse = cv2.blur(fine, (2, 1), anchor=(0, 0), borderType=cv2.BORDER_REPLICATE)[:, ::2]
    across = np.ones((1, int(WIDEST_BLOT_MM / CELL_MM / PAPER_ROWS) | 1), np.uint8)
    wiped = cv2.morphologyEx(coarse, cv2.MORPH_CLOSE, across)
    return cast(Bytes, cv2.morphologyEx(wiped, cv2.MORPH_CLOSE, np.ones((3, 1), np.uint8)))


def _sensor_gain(survey: Survey, fit: Fit, lines_mm: Floats) -> Floats:
    """Dust stays on its pixels: it is what darkens nearly every slab, other than the paper's lines."""
    sample, pixels_per_mm = survey.sample[::2], abs(fit.pixels_per_mm)
    slabs = survey.slabs[sample]
    wiped = cv2.morphologyEx(slabs, cv2.MORPH_CLOSE, np.ones((1, int(2 * pixels_per_mm) | 1), np.uint8))
    relative = (slabs + np.float32(1)) / (wiped + np.float32(1))
    section = np.median(survey.straight(relative, sample), axis=0)
    lined = (
        np.abs(np.arange(survey.width)[:, None] - fit.places(lines_mm)).min(axis=1)
        < LINE_REACH_MM * pixels_per_mm
    )
    section[~lined] = np.median(section[~lined], axis=0) if not lined.all() else 1
    gains = np.sort(survey.wandering(section, sample) / relative, axis=0)
    usual, least = gains[len(gains) // 2], gains[len(gains) // 10]
    # A pen can hold one speed for half a strip, but not for nine tenths.
    return np.asarray(
        np.where(usual - least > 0.1, np.minimum(usual, least.clip(1)), usual).clip(0.5, 4), np.float32
    )


def _ruling(clear: Floats, ruled: Mask) -> Floats:
    """A pen can stay on one ruled line for most of a strip, so the line is taken from where it is lighter."""
    ordered = np.sort(clear, axis=0)
    usual, light = ordered[len(clear) // 2], ordered[len(clear) * 9 // 10]
    bare = np.median(usual[~ruled], axis=0) if not ruled.all() else usual.max(axis=0)
    inked = (light - usual).max(axis=1, keepdims=True) > 0.12
    return np.asarray(np.where(ruled[:, None], np.where(inked, light, usual), bare).clip(0.2, 1), np.float32)
