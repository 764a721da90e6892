"""From a card's recognised lines to its fields: decode, learn each row's hand from that, and decode again."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from arrs.layout import HEADER_KINDS, ROW_KINDS, Layout
from arrs.rail import Reference
from arrs.v1.card_pb2 import Field
from arrs_card_ocr.alphabet import INDEX, Condition
from arrs_card_ocr.candidates import Boxes
from arrs_card_ocr.context import Context
from arrs_card_ocr.decode import DATE, Chances, decode_alone, decode_rows
from arrs_card_ocr.grammars import compile_grammars
from arrs_card_ocr.hand import UNKNOWN, adapted_likelihoods, likelihoods
from arrs_card_ocr.lexicons import Lexicons
from arrs_card_ocr.model import Calibration
from arrs_card_ocr.recognise import Line
from arrs_card_ocr.verdict import check_order, judge

# A box is an example of its row's hand when its character is this probable.
KNOWN = 0.95
# The hand shifts the odds too little to unsettle a field that is this probable.
SETTLED = 0.998


class Corrector:
    def __init__(self, layout: Layout, lexicons: Lexicons, reference: Reference) -> None:
        boxes = {column.name: column.boxes for column in (*layout.header, *layout.row)}
        by_kind = compile_grammars(lexicons, boxes["train"], boxes["engine"])
        kinds = HEADER_KINDS | ROW_KINDS
        self._grammars = {name: by_kind[kind] for name, kind in kinds.items() if kind != "picture"}
        self._context = Context(reference)

    def engine(self, header: Line, calibration: Calibration) -> Field:
        first = self._boxes(header, calibration)
        boxes = _adapt(calibration, header, first, [decode_alone(first[0])])
        return _judge(header, boxes, [decode_alone(boxes[0])])[0]

    def rows(self, lines: Sequence[Line], calibration: Calibration) -> list[list[Field]]:
        """Each line holds a mission's fields, in the order of `arrs.journeys.ROW_FIELDS`."""
        first = [self._boxes(line, calibration) for line in lines]
        decoded = decode_rows(first, self._context)
        second = list(map(partial(_adapt, calibration), lines, first, decoded))
        if second != first:
            decoded = decode_rows(second, self._context)
        rows = list(map(_judge, lines, second, decoded))
        check_order([row[DATE] for row in rows])
        return rows

    def _boxes(self, line: Line, calibration: Calibration) -> list[Boxes]:
        grammars = [self._grammars[field.slot.name] for field in line.fields]
        return list(map(Boxes, line.split(likelihoods(line.scores, calibration)), grammars))


def _adapt(
    calibration: Calibration, line: Line, fields: list[Boxes], decoded: Sequence[Chances]
) -> list[Boxes]:
    """The fields that are not settled yet, seen again in the light of the row's hand."""
    settled = [max(chances.values()) >= SETTLED for chances in decoded]
    if all(settled):
        return fields
    adapted = line.split(
        adapted_likelihoods(line.scores, line.embeddings, _known(line, fields, decoded), calibration)
    )
    return [
        old if keep else Boxes(new, old.grammar)
        for old, new, keep in zip(fields, adapted, settled, strict=True)
    ]


def _known(line: Line, fields: Sequence[Boxes], decoded: Sequence[Chances]) -> NDArray[np.int64]:
    """The character of each box, where it is clean and all likely texts agree on it."""
    chances = np.zeros(line.scores.shape)
    for part, boxes, texts in zip(line.split(chances), fields, decoded, strict=True):
        for text, chance in texts.items():
            for box, character in enumerate(boxes.spell(text)):
                part[box, INDEX[character]] += chance
    clean = line.conditions.argmax(axis=1) == Condition.CLEAN
    return np.where(clean & (chances.max(axis=1) >= KNOWN), chances.argmax(axis=1), UNKNOWN)


def _judge(line: Line, fields: Sequence[Boxes], decoded: Sequence[Chances]) -> list[Field]:
    return list(map(judge, line.fields, line.split(line.conditions), fields, decoded))
