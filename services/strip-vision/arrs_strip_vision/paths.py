"""Globally best paths (Viterbi) through a grid of `blank`, from 0 on ink to 255 on bare paper.

A grid's first axis runs along the strip. A path pays for the paper that it crosses and earns nothing from
ink, so bold handwriting attracts it no more than a faint trace does.
"""

import numpy as np

from arrs_strip_vision.signals import Bytes, Floats, Ints, compiled

_FORBIDDEN = np.float32(1e9)


@compiled
def _sweep(cost: Floats, move: Ints, blank: Bytes, climb: Floats, drag: float, step: int) -> None:
    """Lets paths move within one column, upwards (`step` 1) or downwards (-1)."""
    row = 0 if step > 0 else len(cost) - 1
    reached = cost[row]
    for _ in range(len(cost) - 1):
        row += step
        reached += np.float32(drag) + climb[row] * np.float32(blank[row])
        if reached < cost[row]:
            cost[row], move[row] = reached, step
        else:
            reached = cost[row]


@compiled
def _cheapest(cost: Floats) -> int:
    best, least = 0, cost[0]
    for row in range(len(cost)):
        if cost[row] < least:
            best, least = row, cost[row]
    return best


@compiled
def _follow(blank: Bytes, climb: Floats, drag: float, pins: Ints, moves: Ints, exits: Ints) -> None:
    columns, rows = blank.shape
    cost = np.zeros(rows, np.float32)
    for column in range(columns):
        least = cost[_cheapest(cost)] if column % 64 == 0 else np.float32(0)
        for row in range(rows):
            cost[row] += np.float32(blank[column, row]) - least
        for step in (1, -1):
            _sweep(cost, moves[column], blank[column], climb, drag, step)
        if pins[column] >= 0:
            for row in range(rows):
                if row != pins[column]:
                    cost[row] = _FORBIDDEN
    row = _cheapest(cost)
    for column in range(columns - 1, -1, -1):
        exits[column + 1] = row
        while moves[column, row]:
            row -= moves[column, row]
    exits[0] = row


def cheapest_path(blank: Bytes, climb: Floats, drag: float, pins: Ints | None = None) -> Ints:
    """The row where the path crosses each border between columns, so one more than there are columns.

    Going on to the next column costs that cell's blank. Changing rows costs `drag`, plus `climb[row]` times
    the blank, for each cell. The path must leave a column by the row in `pins`, unless that is negative.
    """
    exits = np.zeros(len(blank) + 1, np.int64)
    pins = np.full(len(blank), -1) if pins is None else pins
    _follow(blank, climb.astype(np.float32), float(drag), pins, np.zeros(blank.shape, np.int8), exits)
    return exits


@compiled
def _circle(
    blank: Bytes, row_of: Ints, turn: Ints, drift: Floats, jump: Floats, moves: Ints, offsets: Ints
) -> None:
    states = moves.shape[1]
    cost, before = np.zeros(states, np.float32), np.zeros(states + 2, np.float32)
    for column in range(len(blank)):
        offsets[column] = _cheapest(cost)
        least = cost[offsets[column]]
        for state in range(states):
            before[state + 1] = cost[state] - least
        before[0], before[states + 1] = before[states], before[1]
        slip, leap, move = drift[column], jump[column], moves[column]
        for state in range(states):
            stay, up, down = before[state + 1], before[state] + slip, before[state + 2] + slip
            cost[state] = best = min(min(stay, leap), min(up, down))
            move[state] = 0 if stay == best else 1 if up == best else -1 if down == best else 2
        cells, rows = blank[column], row_of[turn[column] :]
        for state in range(states):
            cost[state] += np.float32(cells[rows[state]])
    state = _cheapest(cost)
    for column in range(len(blank) - 1, -1, -1):
        leapt_from, offsets[column] = offsets[column], state
        state = leapt_from if moves[column, state] == 2 else (state - moves[column, state]) % states


def cheapest_offsets(blank: Bytes, row_of: Ints, predicted: Ints, drift: Floats, jump: Floats) -> Ints:
    """For a pen that goes round a cycle: how many phases it is ahead of `predicted` in each column.

    `row_of` gives the row of each phase. The offset changes by one at the cost `drift`, or by any amount at
    the cost `jump`; both are given for each column.
    """
    offsets = np.zeros(len(blank), np.int64)
    moves = np.zeros((len(blank), len(row_of)), np.int8)
    rows, turn = np.tile(row_of, 2).astype(np.uint32), predicted % len(row_of)
    _circle(blank, rows, turn, drift.astype(np.float32), jump.astype(np.float32), moves, offsets)
    return offsets
