"""Scoring boxes, given as left, top, width and height."""


def overlap(one, other):
    """The share of their union that two boxes have in common."""
    sides = [min(one[i] + one[i + 2], other[i] + other[i + 2]) - max(one[i], other[i]) for i in (0, 1)]
    shared = max(sides[0], 0) * max(sides[1], 0)
    return shared / (one[2] * one[3] + other[2] * other[3] - shared)
