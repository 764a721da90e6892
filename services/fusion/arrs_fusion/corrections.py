"""The strip corrects the card: it settles a doubtful field, or casts doubt on a sure one."""

import math
from collections import defaultdict
from collections.abc import Callable

from arrs.reasons import CardReason, JourneyReason
from arrs.v1.card_pb2 import Alternative, Field, Row
from arrs_fusion.choices import MAX_ALTERNATIVES, MIN_PROBABILITY, OTHER, RowChoices
from arrs_fusion.missions import Placed
from arrs_fusion.search import Belief, Hypothesis
from arrs_fusion.times import local

# A doubtful field becomes sure above the first; a sure one stays so above the second.
SETTLED, STILL_SURE = 0.99, 0.9

_CLOSE_ODDS = ("", CardReason.AMBIGUOUS, CardReason.AGAINST_CONTEXT)
_TEXTS: dict[str, Callable[[Hypothesis], str]] = {
    "date": lambda hypothesis: hypothesis.timing.date,
    "origin": lambda hypothesis: hypothesis.course.stations[0],
    "departure": lambda hypothesis: hypothesis.timing.departure,
    "destination": lambda hypothesis: hypothesis.course.stations[-1],
    "arrival": lambda hypothesis: hypothesis.timing.arrival,
}


def correct_row(row: Row, choices: RowChoices, belief: Belief, placed: Placed) -> None:
    """The train's number is left alone: one that differs from a listed train can make the same calls."""
    off_strip = max(1 - sum(p for _, p in belief.hypotheses), 0)
    by_clock = {"departure": placed.best.departure_s, "arrival": placed.best.arrival_s}
    for name, text_of in _TEXTS.items():
        field: Field = getattr(row, name)
        if field.confirmed:
            continue
        fused = defaultdict(float, {text: p * off_strip for text, p in getattr(choices, name).items()})
        for hypothesis, probability in belief.hypotheses:
            fused[text_of(hypothesis)] += probability
        if field.sure and fused[field.text] >= STILL_SURE:
            continue
        unlisted = fused.pop(OTHER, 0)
        if text_of(placed.best) == OTHER and not math.isnan(by_clock.get(name, math.nan)):
            # The driver's watch is not the recorder's, so this is an offer and never the text.
            _correct(field, fused, OTHER, {f"{local(by_clock[name]):%H%M}": unlisted})
        else:
            _correct(field, fused, text_of(placed.best), {})


def _correct(field: Field, fused: dict[str, float], chosen: str, offers: dict[str, float]) -> None:
    """A field that is empty stays so, and one that is spoilt or impossible stays unsure."""
    text = max(fused, key=fused.__getitem__) if field.text and chosen != OTHER else field.text
    was_read = text in (alternative.text for alternative in field.alternatives)
    settled = field.reason in _CLOSE_ODDS and was_read and not field.sure and fused.get(text, 0) >= SETTLED
    if field.reason in _CLOSE_ODDS and (field.sure or chosen == OTHER or not was_read):
        field.reason = JourneyReason.STRIP_DISAGREES
    field.reason = "" if settled else field.reason or CardReason.AMBIGUOUS
    # What the card seemed to say stays on offer.
    shown = {t: p for t, p in (fused | offers).items() if t and (p >= MIN_PROBABILITY or t == field.text)}
    field.text, field.sure = text, settled
    del field.alternatives[:]
    for alternative in sorted(shown, key=lambda t: -shown[t])[:MAX_ALTERNATIVES]:
        field.alternatives.append(
            Alternative(text=alternative, probability=math.floor(shown[alternative] * 1e6) / 1e6)
        )
