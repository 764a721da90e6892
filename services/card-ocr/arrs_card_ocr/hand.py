"""Likelihoods of characters, adapted to one row's hand.

One driver's 1 is another's 7. But a row is in one hand, and most of its boxes are settled by context: a box
that looks just like the row's known 1 is a 1, and one that looks unlike it probably is not.
"""

import numpy as np
from numpy.typing import NDArray

from arrs_card_ocr.alphabet import ALPHABET, BLANK, INDEX
from arrs_card_ocr.model import Calibration, Floats

UNKNOWN = -1
# Nothing is ruled out by its looks alone: drivers slip, and the network is now and then very wrong.
LEAST_LIKELIHOOD = 1e-5


def likelihoods(scores: Floats, calibration: Calibration) -> Floats:
    """For each box, the likelihood of each character, in any hand."""
    return softmax(scores * calibration.weights[0]) + LEAST_LIKELIHOOD


def adapted_likelihoods(
    scores: Floats, embeddings: Floats, known: NDArray[np.int64], calibration: Calibration
) -> Floats:
    """The same for the boxes of one row, in its own hand. `known` holds their characters, or `UNKNOWN`."""
    return softmax(evidence(scores, embeddings, known, calibration) @ calibration.weights) + LEAST_LIKELIHOOD


def evidence(
    scores: Floats, embeddings: Floats, known: NDArray[np.int64], calibration: Calibration
) -> Floats:
    """By box and character: the score, whether another box is known to hold it, and its likeness to that."""
    shapes = (embeddings - calibration.centre) @ calibration.whitening
    shapes /= np.linalg.norm(shapes, axis=1, keepdims=True) + 1e-9
    cosines = shapes @ shapes.T
    np.fill_diagonal(cosines, -np.inf)
    likeness = np.full((len(known), len(ALPHABET)), -np.inf)
    examples = np.flatnonzero((known != UNKNOWN) & (known != INDEX[BLANK]))
    np.maximum.at(likeness.T, known[examples], cosines[examples])
    seen = np.isfinite(likeness)
    return np.stack([scores, seen, np.where(seen, likeness, 0)], axis=-1)


def softmax(scores: Floats) -> Floats:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))
