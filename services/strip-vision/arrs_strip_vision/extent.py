"""Where the record starts and ends: the pens touch the paper together, and leave it together."""

from collections.abc import Sequence

import numpy as np

from arrs_strip_vision.bands import columns
from arrs_strip_vision.signals import Mask, runs, without_short_gaps, without_short_runs

# No handwriting passes for a pen's line for this long.
LINE_MM = 12
# A pen's line may be broken for this long, and have pieces this short, near its ends.
BREAK_MM, PIECE_MM = 2.5, 1.5
# Two pens agree on an end within this.
AGREE_MM = 0.8
# Half the width of a usual stroke, by which a line overshoots its end.
CAP_COLUMNS = 1


def find_extent(pens: Sequence[Mask], on_paper: Sequence[tuple[int, int]]) -> tuple[int, int] | None:
    """The first and last column, given where each pen left ink and the columns in which it had paper."""
    lines = [
        without_short_gaps(without_short_runs(seen, columns(PIECE_MM)), columns(BREAK_MM)) for seen in pens
    ]
    lines = [
        line & np.maximum.accumulate(seen) & np.maximum.accumulate(seen[::-1])[::-1]
        for line, seen in zip(lines, pens, strict=True)
    ]
    together = without_short_runs(np.sum(lines, axis=0) >= min(2, len(lines)), columns(LINE_MM / 2))
    alone = without_short_runs(np.any(lines, axis=0), columns(3 * LINE_MM))
    sure = np.flatnonzero(together if together.any() else alone)
    if len(sure) < columns(LINE_MM):
        return None
    last = len(pens[0]) - 1
    start = _first(lines, int(sure[0]), [low for low, _ in on_paper])
    end = last - _first(
        [line[::-1] for line in lines], last - int(sure[-1]), [last - high for _, high in on_paper]
    )
    return start, end


def _first(lines: Sequence[Mask], sure: int, paper_starts: Sequence[int]) -> int:
    """The start that two pens agree on. One pen alone goes further if it draws far, or to the paper's end."""
    starts = []
    for line, paper_start in zip(lines, paper_starts, strict=True):
        for start, end in runs(line):
            if end > sure - columns(BREAK_MM) or end - start > columns(3 * LINE_MM):
                cut_off = start - paper_start < columns(BREAK_MM) and end - start > columns(LINE_MM)
                starts.append((start, cut_off or sure - start > columns(3 * LINE_MM)))
                break
    starts.sort()
    for start, trusted in starts:
        agreeing = [other for other, _ in starts if 0 <= other - start <= columns(AGREE_MM)]
        if trusted or len(agreeing) > 1:
            return int(np.median(agreeing)) + CAP_COLUMNS
    return starts[0][0] + CAP_COLUMNS
