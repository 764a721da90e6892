"""What each field of a row can be: the reader's alternatives, and what the other rows suggest."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta

from arrs.rail import Reference
from arrs.v1.card_pb2 import CardReading, Field
from arrs.v1.journey_pb2 import Pin

OTHER = ""
"""Stands for any value that is not listed."""

# However clear a field is, the driver may have written the wrong thing.
SLIP = 1e-3
MIN_PROBABILITY = 1e-5
MAX_ALTERNATIVES = 6
# A station that is this likely to be none of its alternatives is also looked for in the timetable.
ILLEGIBLE = 0.05

Choices = dict[str, float]
"""Probabilities by text, likeliest first."""

_TIME = re.compile(r"([01]\d|2[0-3])[0-5]\d|2400")


@dataclass(frozen=True)
class RowChoices:
    row: int
    date: Choices
    """Empty if the card has no date at all."""
    train: Choices
    origin: Choices
    departure: Choices
    destination: Choices
    arrival: Choices
    pins: tuple[Pin, ...]


def card_choices(card: CardReading, pins: Sequence[Pin], reference: Reference) -> list[RowChoices]:
    days = [next(filter(None, map(parse_date, _written(row.date))), None) for row in card.rows]
    rows = []
    for index, row in enumerate(card.rows):
        own_pins = tuple(pin for pin in pins if pin.row == row.row)
        pinned = [pin.station for pin in own_pins]
        before = [
            text for other in card.rows[max(index - 1, 0) : index] for text in _likely(other.destination)
        ]
        after = [text for other in card.rows[index + 1 : index + 2] for text in _likely(other.origin)]
        calls = [call.station for trip in reference.trips(row.train.text)[:1] for call in trip.calls]
        rows.append(
            RowChoices(
                row=row.row,
                date=_dates(row.date, days[:index], days[index], days[index + 1 :]),
                train=_written(row.train),
                origin=_stations(row.origin, before + pinned, calls),
                departure=_times(row.departure),
                destination=_stations(row.destination, after + pinned, calls),
                arrival=_times(row.arrival),
                pins=own_pins,
            )
        )
    return rows


def parse_date(text: str) -> date | None:
    try:
        return datetime.strptime(text, "%d%m%y").date() if len(text) == len("DDMMYY") else None
    except ValueError:
        return None


def _written(field: Field) -> Choices:
    if field.confirmed or not field.alternatives:
        return {field.text: 1.0 if field.confirmed or field.sure else 0.5} if field.text else {}
    listed = {
        a.text: a.probability for a in field.alternatives if a.text and a.probability >= MIN_PROBABILITY
    }
    return dict(_in_order(listed.items())[:MAX_ALTERNATIVES])


def _likely(field: Field) -> list[str]:
    return [text for text, probability in _written(field).items() if probability >= ILLEGIBLE]


def _rest(choices: Choices) -> float:
    return max(1 - sum(choices.values()), SLIP)


def _times(field: Field) -> Choices:
    """Even a confirmed time can be one that the driver got wrong."""
    choices = {text: probability for text, probability in _written(field).items() if _TIME.fullmatch(text)}
    return choices | {OTHER: _rest(choices)}


def _stations(field: Field, suggested: list[str], timetabled: list[str]) -> Choices:
    choices = _written(field)
    if field.confirmed and choices:
        return choices
    rest = _rest(choices)
    offers = [(station, rest / len(timetabled)) for station in timetabled if rest >= ILLEGIBLE]
    offers += [(station, rest / 2) for station in suggested]
    return _merged(choices, offers) | {OTHER: rest}


def _dates(field: Field, before: list[date | None], own: date | None, after: list[date | None]) -> Choices:
    choices = {text: probability for text, probability in _written(field).items() if parse_date(text)}
    if field.confirmed and choices:
        return choices
    previous, following = next(filter(None, reversed(before)), None), next(filter(None, after), None)
    steps = ((own, -1), (own, 1), (previous, 0), (previous, 1), (following, 0), (following, -1))
    share = _rest(choices) / 3
    return _merged(choices, [(f"{day + timedelta(step):%d%m%y}", share) for day, step in steps if day])


def _merged(choices: Choices, offers: list[tuple[str, float]]) -> Choices:
    offered = dict(offers)
    return dict(
        _in_order((text, max(choices.get(text, 0), offered.get(text, 0))) for text in choices | offered)
    )


def _in_order(choices: Iterable[tuple[str, float]]) -> list[tuple[str, float]]:
    return sorted(choices, key=lambda choice: -choice[1])
