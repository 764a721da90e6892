"""Step 2. Tells the type, the way up and the scale across the paper, by matching the ruling to profiles."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from arrs.profiles import RuledPen, StripProfile
from arrs_strip_vision.rectify import LINE_SHARE, Survey, ridges
from arrs_strip_vision.signals import Floats, Mask, blur, extrapolate, highest, lowest, peaks

# Fainter than this (a share of the paper's brightness), a line is sensor noise.
FAINTEST_LINE = 0.012
MOST_LINES = 160
# How far a line may lie from its place in the profile, which a person measured with a ruler.
LINE_TOLERANCE_MM = 0.45
EDGE_TOLERANCE_MM = 1.5
# The paper takes up between these shares of the scan's width. Over 1, its margins are cut off.
PAPER_SHARE = 0.25, 1.5
# A band matches with this share of its lines found, and no more than this share of unexplained ones.
LINES_NEEDED = 0.8
STRAYS_ALLOWED = 0.45
# Fits within this many lines of the best are told apart by reading the strip with each.
TIE_LINES = 1.5


@dataclass(frozen=True)
class Section:
    """The paper's typical cross-section, by place."""

    lines: Floats
    strengths: Floats
    edges: Floats
    """The step in the paper's colour at each place, as a share of its brightness."""
    colour: Floats


@dataclass(frozen=True)
class Fit:
    profile: StripProfile
    knots_mm: Floats
    knots_place: Floats
    score: float
    """Lines, lanes and edges found, less those missing or unexplained."""
    found: Mask
    """For each ruled line of the profile, band after band."""
    matches: bool

    def places(self, y_mm: Floats) -> Floats:
        return extrapolate(y_mm, self.knots_mm, self.knots_place)

    @property
    def pixels_per_mm(self) -> float:
        """Negative where the paper's top edge is on the side of the last pixel."""
        return float((self.knots_place[-1] - self.knots_place[0]) / (self.knots_mm[-1] - self.knots_mm[0]))


def cross_section(survey: Survey) -> Section:
    slabs = survey.slabs[survey.sample]
    ridge = np.median(survey.straight(ridges(slabs), survey.sample), axis=0) / 255
    reach = int(survey.width * LINE_SHARE / 2) + 1
    ridge = blur(ridge, 0.7)
    ridge -= highest(lowest(ridge, reach), reach)
    lines, strengths = peaks(ridge, FAINTEST_LINE, 2)
    strongest = np.sort(np.argsort(-strengths)[:MOST_LINES])
    colour = np.median(survey.straight(slabs[::4], survey.sample[::4]), axis=0)
    paper = cv2.morphologyEx(colour[None], cv2.MORPH_CLOSE, np.ones((1, 2 * reach + 1), np.uint8))[0]
    padded = np.pad(paper, ((3, 3), (0, 0)), mode="edge")
    edges = np.abs(padded[6:] - padded[:-6]).max(axis=1) / max(float(paper.max()), 1)
    return Section(lines[strongest], strengths[strongest], edges, paper)


def best_fits(section: Section, profiles: Iterable[StripProfile], *, forced: bool = False) -> list[Fit]:
    """The fit that matches best, and those that it does not clearly beat. `forced` takes a poor match too."""
    fits = [fit for profile in profiles for fit in fits_of(section, profile) if fit.matches or forced]
    fits.sort(key=lambda fit: -fit.score)
    return [fit for fit in fits if fit.score > fits[0].score - TIE_LINES]


def fits_of(section: Section, profile: StripProfile) -> list[Fit]:
    """The best fit each way up. Every pair of lines is tried as the two ends of the speed ruling."""
    rules = profile.speed.rules_mm
    first, last = (grid.ravel() for grid in np.meshgrid(section.lines, section.lines))
    scale = (last - first) / (rules[-1] - rules[0])
    origin = first - scale * rules[0]
    share = np.abs(scale) * profile.width_mm / len(section.edges)
    expected = np.concatenate([pen.rules_mm for pen in profile.ruled_pens])
    fits = []
    for way in (1, -1):
        tried = np.flatnonzero((share > PAPER_SHARE[0]) & (share < PAPER_SHARE[1]) & (scale * way > 0))
        if len(tried):
            votes = _votes(section, origin[tried, None] + scale[tried, None] * expected)
            likely = tried[np.argsort(-votes)[:4]]
            fits.append(max((_fit(section, profile, origin[i], scale[i]) for i in likely), key=_score))
    return fits


def _score(fit: Fit) -> float:
    return fit.score


def _votes(section: Section, places: Floats) -> Floats:
    """How well each row of `places` falls on lines, the bold ones counting more."""
    comb = np.zeros(len(section.edges))
    comb[np.rint(section.lines).astype(int)] = np.sqrt(section.strengths)
    comb = blur(comb, max(len(comb) / 700, 1))
    return np.asarray(np.interp(places, np.arange(len(comb)), comb, left=0, right=0).sum(axis=1))


def _fit(section: Section, profile: StripProfile, origin: float, scale: float) -> Fit:
    y_mm = (section.lines - origin) / scale
    score, matches, found, knots = 0.0, True, [], []
    for pen in profile.ruled_pens:
        seen, strays, line = _match_band(pen, y_mm, section.strengths)
        score += 2 * seen.sum() - len(seen) - strays / 2
        matches &= bool(seen.mean() >= LINES_NEEDED and strays <= STRAYS_ALLOWED * len(seen))
        found.append(seen)
        knots += [(end, origin + scale * np.polyval(line, end)) for end in (pen.zero_mm, pen.full_mm)]
    for lane in profile.lanes:
        score += float(np.abs(y_mm - lane.y_mm).min() < 2 * LINE_TOLERANCE_MM)
    reach = int(EDGE_TOLERANCE_MM * abs(scale)) + 1
    ends = origin + scale * np.array([0, profile.width_mm])
    steps = np.interp(ends, np.arange(len(section.edges)), highest(section.edges, reach), left=0, right=0)
    score += float(np.minimum(steps / 0.1, 1).sum())
    knots_mm, at = np.unique([mm for mm, _ in knots], return_index=True)
    knots_place = np.array([place for _, place in knots])[at]
    return Fit(profile, knots_mm, knots_place, score, np.concatenate(found), matches)


def _match_band(pen: RuledPen, y_mm: Floats, strengths: Floats) -> tuple[Mask, int, Floats]:
    """Which of a band's lines are there, how many others lie in it, and the line from profile to paper."""
    rules = pen.rules_mm
    tolerance = min(LINE_TOLERANCE_MM, abs(rules[1] - rules[0]) / 4)
    near = np.abs(y_mm - rules[:, None]) < tolerance
    nearest = (near * strengths).argmax(axis=1)
    seen = near.any(axis=1)
    if seen.sum() < 2:
        return seen, 0, np.array([1.0, 0])
    typical = np.median(strengths[nearest[seen]])
    seen &= strengths[nearest] > 0.3 * typical
    inside = (y_mm - pen.zero_mm) * (y_mm - pen.full_mm) < 0
    others = inside & ~near.any(axis=0) & (np.abs(y_mm - pen.full_mm) > tolerance)
    strays = int((others & (strengths > 0.6 * typical)).sum())
    return seen, strays, _robust_line(rules[seen], y_mm[nearest[seen]])


def _robust_line(x: Floats, y: Floats) -> Floats:
    """The slope and intercept. A line that a streak of dust has pulled aside counts for little."""
    if len(x) < 2:
        return np.array([1.0, 0])
    weights = np.ones(len(x))
    for _ in range(3):
        mean_x, mean_y = (weights @ x) / weights.sum(), (weights @ y) / weights.sum()
        slope = (weights @ ((x - mean_x) * (y - mean_y))) / (weights @ (x - mean_x) ** 2)
        weights = 1 / (1 + ((y - mean_y - slope * (x - mean_x)) / 0.03) ** 2)
    return np.array([slope, mean_y - slope * mean_x])
