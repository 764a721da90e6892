"""Step 3. Takes the blank paper out of the scan, and keeps what has the colour of the pens.

Colour selects the ink and darkness measures it, because a thin stroke loses its colour in a JPEG.
Density is `1 - pixel / blank paper`, for each of red, green and blue.
"""

from dataclasses import dataclass
from typing import cast

import cv2
import numpy as np

from arrs.profiles import StripProfile
from arrs_strip_vision.identify import Fit
from arrs_strip_vision.rectify import Survey
from arrs_strip_vision.signals import Bytes, Floats, Ints, Mask, compiled, drawn, highest

# The side of a cell of every raster. A pen's stroke is two or three cells wide.
CELL_MM = 0.125
LUMA = np.array([0.299, 0.587, 0.114], np.float32)
# Two directions across the grey axis.
CHROMA = np.array([[0.707, -0.707, 0], [0.408, 0.408, -0.816]], np.float32)
# Anything narrower than this lies on the paper (a blot); anything wider is the paper (a stain, a shadow).
WIDEST_BLOT_MM = 6
# How far to each side a ruled line darkens the paper, focus included.
RULE_REACH_MM = 0.5
# The same for any line of the profile, which may be a little off its place.
LINE_REACH_MM = 0.9
# With less colour than this for its darkness, ink is told from the ruling by its place alone.
GREY_INK_CHROMA = 0.16
# A stroke counts in full while it keeps this share of its colour.
COLOUR_KEPT = 0.35
# Any other hue counts against it by this much.
OTHER_HUE = 0.8
# A JPEG can take this much colour from a stroke. Where that is most of what the ink has, a stroke with none
# still counts, for up to this share of the pens' darkness.
COLOUR_ERROR, COLOURLESS = 0.03, 0.3
# A pen whose line has less than this share of the darkest pen's is dead.
DEAD_SHARE = 0.3


@dataclass(frozen=True)
class Palette:
    """What this scan's blank paper and pens look like. A row is a cell's height of the paper, from the top."""

    places: Floats
    sensor: Floats
    """(pixel, RGB): the gain that undoes streaks of dust."""
    ruling: Floats
    """(row, RGB): the share of the paper's brightness that the ruling leaves."""
    gates: Floats
    """(row, 7): see `_gate`."""


def rows_between(first_mm: float, second_mm: float, margin_mm: float = 0) -> slice:
    low, high = min(first_mm, second_mm) - margin_mm, max(first_mm, second_mm) + margin_mm
    return slice(max(round(low / CELL_MM), 0), round(high / CELL_MM) + 1)


def learn_palette(survey: Survey, fit: Fit) -> Palette:
    profile, sample = fit.profile, survey.sample[::2]
    y_mm = np.arange(round(profile.width_mm / CELL_MM) + 1) * CELL_MM
    places = fit.places(y_mm)
    rules = np.concatenate([[*pen.rules_mm, pen.full_mm] for pen in profile.ruled_pens])
    sensor = _sensor_gain(survey, fit, np.array([*rules, *(lane.y_mm for lane in profile.lanes)]))
    straight = survey.straight(survey.slabs[sample] * sensor, sample, places)
    paper = _bare(straight)
    clear = straight / paper
    ruled = np.abs(y_mm[:, None] - rules).min(axis=1) < RULE_REACH_MM
    ruling = _ruling(clear, ruled)
    return Palette(places.astype(np.float32), sensor, ruling, _gates(profile, 1 - clear / ruling, ruling))


def separate(block: Bytes, first_line: int, survey: Survey, palette: Palette) -> tuple[Bytes, Bytes]:
    """The darkness of everything that is not blank paper, and of the ink alone, each as (line, row)."""
    lines = first_line + np.arange(len(block))
    slab_of = np.minimum(lines // survey.slab_lines, len(survey.slabs) - 1)
    slabs = np.arange(max(slab_of[0] - 1, 0), min(slab_of[-1] + 2, len(survey.slabs)))
    paper = _bare(survey.straight(survey.slabs[slabs] * palette.sensor, slabs, palette.places))
    gain = np.ascontiguousarray((1 / (paper * palette.ruling)).transpose(0, 2, 1))
    shift, zoom = (values.astype(np.float32) for values in survey.at_lines(lines.astype(float)))
    dark, ink = np.empty((2, len(block), len(palette.places)), np.uint8)
    pixels = block.reshape(len(block), -1)
    pixels.flags.writeable = False  # One type for numba, whoever owns the block.
    gates = np.ascontiguousarray(palette.gates.T)
    _separate(
        pixels,
        palette.sensor.ravel(),
        shift,
        zoom,
        palette.places,
        gain,
        slab_of - slabs[0],
        gates,
        dark,
        ink,
    )
    return dark, ink


@compiled
def _separate(
    pixels: Bytes,
    sensor: Floats,
    shift: Floats,
    zoom: Floats,
    places: Floats,
    gain: Floats,
    slab_of: Ints,
    gates: Floats,
    dark: Bytes,
    ink: Bytes,
) -> None:
    zero, one, full = np.float32(0), np.float32(1), np.float32(255)
    clean, rgb = np.zeros(len(sensor), np.float32), np.zeros((3, len(places)), np.float32)
    last = np.float32(len(sensor) // 3 - 1.001)
    for line in range(len(pixels)):
        source, paper = pixels[line], gain[slab_of[line]]
        for at in range(len(sensor)):
            clean[at] = np.float32(source[at]) * sensor[at]
        for row in range(len(places)):
            pixel = min(max(shift[line] + zoom[line] * places[row], zero), last)
            whole = np.uint32(pixel)
            part = pixel - np.float32(whole)
            for channel in range(3):
                left, right = clean[np.uint32(3 * whole + channel)], clean[np.uint32(3 * whole + channel + 3)]
                rgb[channel, row] = left + part * (right - left)
        for row in range(len(places)):
            red = one - rgb[0, row] * paper[0, row]
            green = one - rgb[1, row] * paper[1, row]
            blue = one - rgb[2, row] * paper[2, row]
            darkness = max(LUMA[0] * red + LUMA[1] * green + LUMA[2] * blue, zero)
            tint = gates[0, row] * red + gates[1, row] * green + gates[2, row] * blue
            astray = abs(gates[3, row] * red + gates[4, row] * green + gates[5, row] * blue)
            allowed = max(tint - astray + gates[6, row], zero)
            dark[line, row] = np.uint8(np.int32(full * darkness))
            ink[line, row] = np.uint8(np.int32(full * min(darkness, allowed)))


def _bare(straight: Floats) -> Floats:
    """Slabs with all that is narrow wiped off them."""
    across = np.ones((1, int(WIDEST_BLOT_MM / CELL_MM) | 1), np.uint8)
    soft = cv2.convertScaleAbs(cv2.blur(straight, (3, 1)))
    wiped = cv2.morphologyEx(
        cv2.morphologyEx(soft, cv2.MORPH_CLOSE, across), cv2.MORPH_CLOSE, np.ones((3, 1))
    )
    return cast(Floats, wiped.astype(np.float32) + 1)


def _sensor_gain(survey: Survey, fit: Fit, lines_mm: Floats) -> Floats:
    """Dust stays on its pixels: it is whatever, other than the paper's own lines, darkens nearly every slab."""
    sample, pixels_per_mm = survey.sample[::3], abs(fit.pixels_per_mm)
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


def _gates(profile: StripProfile, density: Floats, ruling: Floats) -> Floats:
    """Each pen's colour is that of the darkest line in its band, in the typical slab."""
    bands = [rows_between(lane.y_mm, lane.y_mm, lane.reach_mm + 1.5) for lane in profile.lanes]
    bands += [rows_between(pen.zero_mm, pen.full_mm, 1) for pen in reversed(profile.ruled_pens)]
    wide, darkness, slabs = cv2.blur(density, (7, 1)), density @ LUMA, np.arange(len(density))
    lines = [rows.start + darkness[:, rows].argmax(axis=1) for rows in bands]
    pens = [(slabs[inked], line[inked]) for line in lines for inked in [drawn(darkness[slabs, line])]]
    colours = np.array([np.median(wide[pen], axis=0) for pen in pens])
    peak = max(float(np.median(darkness[pen])) for pen in pens)
    strengths = colours @ LUMA
    # A pen with next to no line is dead, and its band has only the colour of noise.
    colours[strengths < DEAD_SHARE * strengths.max()] = colours[strengths.argmax()]
    gates = np.tile(_gate(colours[-1], peak), (density.shape[1], 1))
    for rows, colour in zip(bands, colours, strict=True):
        gates[rows] = _gate(colour, peak)
    # Ink may hide a ruled line or let it show, so on one its colour is out by up to the line's.
    rule_density = 1 - ruling / ruling.max(axis=0)
    error = (rule_density * gates[:, :3]).sum(axis=1).clip(0) + np.abs(
        (rule_density * gates[:, 3:6]).sum(axis=1)
    )
    gates[:, 6] += np.minimum(highest(error, 1), peak)
    return gates


def _gate(ink: Floats, peak: float) -> Floats:
    """Weights for how much of the ink's colour a density has, and for how much of another; then an allowance.

    The first less the second, plus the allowance, is the most darkness that can be ink.
    """
    chroma = CHROMA @ ink / max(float(LUMA @ ink), 1e-6)
    saturation = float(np.hypot(*chroma))
    if saturation < GREY_INK_CHROMA:
        # Stains, stamps and ballpoints all differ from grey in how blue they are.
        return np.array([*LUMA, *(1.5 * (CHROMA[1] - chroma[1] * LUMA)), 0.04], np.float32)
    along = chroma / saturation
    across = np.array([-along[1], along[0]])
    gain = 1 / (saturation * COLOUR_KEPT)
    allowance = np.clip(COLOUR_ERROR * gain - COLOURLESS * peak, 0.02, COLOURLESS * peak)
    return np.array([*(gain * along @ CHROMA), *(OTHER_HUE * gain * across @ CHROMA), allowance], np.float32)
