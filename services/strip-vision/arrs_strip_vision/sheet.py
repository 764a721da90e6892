"""One scan, through steps 3 and 4: each pen's band of ink, and where every line lies on the paper."""

from dataclasses import dataclass

import cv2
import numpy as np

from arrs.errors import InputError
from arrs.profiles import Lane, Pen, StripProfile
from arrs_strip_vision.identify import Fit
from arrs_strip_vision.ink import CELL_MM, learn_palette, separate
from arrs_strip_vision.rectify import SLABS_PER_BLOCK, Survey
from arrs_strip_vision.scale import Scale, lattice
from arrs_strip_vision.scan import Scan
from arrs_strip_vision.signals import Bytes, Floats, Ints, extrapolate, running_median

# Kept beyond each end of a pen's band: half a stroke and some play.
BAND_MARGIN_MM = 1.0
# Kept beyond a lane's tallest mark, to see whether a stroke ends there.
LANE_MARGIN_MM = 1.75
PRICK_MM = 0.7
ARC_MM = 0.5
ARC_ROWS = 30


@dataclass(frozen=True)
class Zone:
    """The rows that one pen can reach. A ruled pen's start from its zero; a lane's from the top."""

    y_mm: Floats
    lead_mm: Floats

    @property
    def rows(self) -> Ints:
        return np.rint(self.y_mm / CELL_MM).astype(int)


@dataclass(frozen=True)
class Ground:
    """Where a sheet's paper lies in its scan. `x` is mm along the paper, in the direction of travel."""

    x_mm: Floats
    lines: Floats
    span_mm: tuple[float, float]
    """Where there is paper."""
    slips: tuple[tuple[float, float], ...]
    source: str
    """What gave the scale: "pricks", "cross arcs" or "dpi"."""
    found: float
    arcs_mm: Floats
    edges: Floats
    """(tie, top or bottom, column or row): the pixels of the paper's edges at `edges_x_mm`."""
    edges_x_mm: Floats


@dataclass(frozen=True)
class Sheet:
    planes: list[Bytes]
    """(line, row) for each of `zones(profile)`."""
    ground: Ground


def zones(profile: StripProfile) -> list[Zone]:
    """Ink for the speed pen, the time pen and each lane; then each lane again, for darkness of any colour."""
    return [*map(_pen_zone, profile.ruled_pens), *2 * [_lane_zone(lane) for lane in profile.lanes]]


def _pen_zone(pen: Pen) -> Zone:
    way = 1 if pen.full_mm > pen.zero_mm else -1
    count = 2 * round((pen.span_mm + 2 * BAND_MARGIN_MM) / CELL_MM / 2)
    y_mm = (round((pen.zero_mm - way * BAND_MARGIN_MM) / CELL_MM) + way * np.arange(count)) * CELL_MM
    return Zone(y_mm, pen.lead_mm(y_mm))


def _lane_zone(lane: Lane) -> Zone:
    reach = round((lane.reach_mm + LANE_MARGIN_MM) / CELL_MM)
    y_mm = (round(lane.y_mm / CELL_MM) + np.arange(-reach, reach + 1)) * CELL_MM
    return Zone(y_mm, np.full(len(y_mm), lane.offset_mm))


def take_sheet(scan: Scan, survey: Survey, fit: Fit) -> Sheet:
    profile, palette = fit.profile, learn_palette(survey, fit)
    rows = [zone.rows for zone in zones(profile)]
    arc_y_mm = profile.speed.y_mm((np.arange(ARC_ROWS) + 0.5) / ARC_ROWS)
    rows.append(np.rint(arc_y_mm / CELL_MM).astype(int))
    inked = len(profile.ruled_pens) + len(profile.lanes)
    planes = [np.empty((scan.length, len(these)), np.uint8) for these in rows]
    pricks = np.zeros((scan.length, 3))
    first = 0
    for block in scan.blocks(survey.slab_lines * SLABS_PER_BLOCK):
        lines = slice(first, first + len(block))
        dark, ink = separate(block, first, survey, palette)
        for index, plane in enumerate(planes):
            np.take(ink if index < inked else dark, rows[index], axis=1, mode="clip", out=plane[lines])
        if profile.pricks:
            pricks[lines] = _prick_row(block, first, survey, fit, profile.pricks.y_mm)
        first += len(block)
    # Never mirrored: the side that the top edge is on decides which end is the start.
    way = 1 if (fit.pixels_per_mm > 0) == scan.wide else -1
    arcs = _arc_signal(planes.pop(), way * profile.speed.lead_mm(arc_y_mm) * abs(fit.pixels_per_mm), way, fit)
    return Sheet(planes, _ground(scan, survey, fit, pricks, arcs, way))


def _prick_row(block: Bytes, first: int, survey: Survey, fit: Fit, y_mm: float) -> Floats:
    shift, zoom = survey.at_lines(first + np.arange(len(block), dtype=float))
    places = fit.places(y_mm + PRICK_MM * np.linspace(-0.5, 0.5, 5))
    pixels = np.rint(shift[:, None] + zoom[:, None] * places).astype(int).clip(0, survey.width - 1)
    return np.asarray(block[np.arange(len(block))[:, None], pixels].mean(axis=1))


def _arc_signal(dark: Bytes, lead_lines: Floats, way: int, fit: Fit) -> Floats:
    """How much of a cross arc starts from each line."""
    lead_lines = lead_lines - way * fit.profile.speed.offset_mm * abs(fit.pixels_per_mm)
    rows = cv2.dilate(cv2.transpose(dark), np.ones((1, 3), np.uint8))
    straight = np.array([np.roll(row, -round(lead)) for row, lead in zip(rows, lead_lines, strict=True)])
    # Figures and most pen strokes leave a third of the band clear.
    return np.sort(straight.T, axis=1, kind="stable")[:, ARC_ROWS // 6 : ARC_ROWS // 3].mean(axis=1)


def _ground(scan: Scan, survey: Survey, fit: Fit, pricks: Floats, arcs: Floats, way: int) -> Ground:
    profile, lines_per_mm = fit.profile, abs(fit.pixels_per_mm)
    paper = np.flatnonzero(survey.on_paper)
    first = max(paper[0] - 0.5, 0) * survey.slab_lines
    last = scan.length if paper[-1] == len(survey.slabs) - 1 else (paper[-1] + 1.5) * survey.slab_lines
    start, within = int(first), slice(int(first), int(last))
    by_arcs = by_pricks = None
    if profile.cross_every_mm:
        by_arcs = lattice(arcs[within], profile.cross_every_mm, lines_per_mm, ARC_MM)
    if profile.pricks:
        # A prick shows the backing, which may be darker or lighter than the paper.
        window = int(2 * profile.pricks.pitch_mm * lines_per_mm)
        contrast = np.sqrt(sum((row - running_median(row, window)) ** 2 for row in pricks[within].T))
        by_pricks = lattice(contrast, profile.pricks.pitch_mm, lines_per_mm, PRICK_MM)
    scale = by_pricks or by_arcs or _by_dpi(scan, profile)
    source = "pricks" if by_pricks else "cross arcs" if by_arcs else "dpi"

    def x_mm(lines: Floats) -> Floats:
        return way * extrapolate(lines - start, scale.lines, scale.mm)

    low, high = np.sort(x_mm(np.array([first - 0.5, last - 0.5])))
    ties = np.linspace(first, last - 1, int((high - low) / 10) + 2)[::way]
    shift, zoom = survey.at_lines(ties)
    across = shift[:, None] + zoom[:, None] * fit.places(np.array([0, profile.width_mm]))
    along = np.broadcast_to(ties[:, None], across.shape)
    edges = (np.stack([along, across] if scan.wide else [across, along], axis=2) + 0.5) * scan.shrink - 0.5
    return Ground(
        x_mm=(way * scale.mm)[::way],
        lines=(scale.lines + start)[::way],
        span_mm=(float(low), float(high)),
        slips=tuple((way * a, way * b) if way > 0 else (-b, -a) for a, b in scale.slips),
        source=source,
        found=scale.found,
        arcs_mm=np.sort(x_mm(_every_arc(by_arcs, profile.cross_every_mm) + start))
        if by_arcs
        else np.zeros(0),
        edges=edges,
        edges_x_mm=x_mm(ties),
    )


def _every_arc(arcs: Scale, pitch_mm: float) -> Floats:
    return np.interp(np.arange(0, arcs.mm[-1] + pitch_mm / 2, pitch_mm), arcs.mm, arcs.lines)


def _by_dpi(scan: Scan, profile: StripProfile) -> Scale:
    if not profile.dpi:
        raise InputError(
            f"{scan.name} has the ruling of {profile.name}, but not its pricks or cross arcs, so no scale",
            "Run `arrs profile check` on it; for paper that has neither, state `dpi` in the profile",
        )
    return Scale(np.array([0, profile.dpi / scan.shrink]), np.array([0, 25.4]), 1)
