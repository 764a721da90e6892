"""Where the record starts and ends: the pens touch the paper together, and leave it together."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from arrs_strip_vision.bands import columns
from arrs_strip_vision.signals import Mask, runs, without_short_gaps, without_short_runs

# No handwriting passes for a pen's line for this long.
LINE_MM = 12
# A pen's line may be broken for this long, and have pieces this short, near its ends.
BREAK_MM, PIECE_MM = 2.5, 1.5
# One pen alone shows that the record goes on, if it draws this far.
ALONE_MM = 100
# Two pens agree on an end within this.
AGREE_MM = 0.8
# Half the width of a usual stroke, by which a line overshoots its end.
CAP_COLUMNS = 1


def find_extent(
    pens: Sequence[Mask], on_paper: Sequence[tuple[int, int]], ruled: int
) -> tuple[int, int] | None:
    """The first and last column, given where each pen left ink and the columns in which it had paper.

    The first `ruled` pens roam, and can be led astray in blank paper. The others draw lanes.
    """
    lines = [_line(seen) for seen in pens]
    longest = max(int(line.sum()) for line in lines)
    lanes = [line for line in lines[ruled:] if line.sum() > longest / 2]
    agreed = (np.sum(lines, axis=0) >= min(2, len(lines))) & np.all(lanes, axis=0)
    sure = np.flatnonzero(without_short_runs(agreed, columns(LINE_MM)))
    if not len(sure):
        sure = np.flatnonzero(without_short_runs(np.any(lines, axis=0), columns(4 * LINE_MM)))
    if not len(sure):
        return None
    last = len(pens[0]) - 1
    start = _first(lines, int(sure[0]), [low for low, _ in on_paper])
    end = _first([line[::-1] for line in lines], last - int(sure[-1]), [last - high for _, high in on_paper])
    return start, last - end


def _line(seen: Mask) -> Mask:
    pieces = without_short_runs(seen, columns(PIECE_MM))
    between = np.maximum.accumulate(pieces) & np.maximum.accumulate(pieces[::-1])[::-1]
    return np.asarray(without_short_gaps(pieces, columns(BREAK_MM)) & between)


def _first(lines: Sequence[Mask], sure: int, paper_starts: Sequence[int]) -> int:
    """Before `sure`, a pen counts if another starts with it, if it draws far, or if the paper is cut there."""
    near = columns(BREAK_MM)
    is_cut = sure - max(paper_starts) < near
    starts, anchor = [], sure
    for line, paper_start in zip(lines, paper_starts, strict=True):
        for start, end in runs(line[: sure + columns(LINE_MM)]):
            at_edge = start - paper_start < near
            if end - start > columns(ALONE_MM) or (is_cut and at_edge and end > sure):
                anchor = min(anchor, start)
            if end - start > columns(LINE_MM / 2) and line[start : sure + 1].sum() >= 0.6 * (sure - start):
                starts += [start] * (is_cut or not at_edge)
    for first, second in pairwise(sorted(starts)):
        if second - first <= columns(AGREE_MM):
            anchor = min(anchor, first)
    agreeing = [start for start in starts if abs(start - anchor) <= columns(AGREE_MM)]
    return int(np.median(agreeing or [anchor])) + CAP_COLUMNS
