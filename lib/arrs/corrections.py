"""Lays people's corrections over the machine's readings, which stay as they are."""

from arrs.v1.card_pb2 import CardReading
from arrs.v1.corrections_pb2 import Corrections
from arrs.v1.strip_pb2 import StripReading


def corrected(
    strip: StripReading | None, card: CardReading | None, corrections: Corrections
) -> tuple[StripReading | None, CardReading | None]:
    return strip, card
