"""What each kind of field can hold, as weighted acceptors of its boxes' characters.

A path's weight is minus the logarithm of its prior probability. Blank boxes are spaces.
"""

import math
from collections.abc import Collection, Iterable, Mapping
from datetime import date, timedelta
from functools import cache, lru_cache
from operator import getitem
from typing import Any

import numpy as np
import pynini

from arrs_card_ocr.alphabet import ALPHABET, BLANK, DIGITS, LETTERS
from arrs_card_ocr.lexicons import Lexicons

DAYS = 36525
MINUTES = 24 * 60
# About one train in four is in no timetable, and a centre's list of engines misses visitors.
LISTED_TRAINS, LISTED_ENGINES = 0.75, 0.9
MAX_TRAIN_LETTERS, MIN_TRAIN_DIGITS = 2, 3
# The share of unlisted trains whose digits begin with a 0.
TRAIN_LEADING_ZERO = 0.02

Fst = Any
Arcs = list[dict[str, int]]
"""Each box's characters and their costs. Costs only rank the paths, so whole numbers do."""


class Grammar:
    def __init__(self, characters: str, acceptor: Fst) -> None:
        self.allowed = np.isin(list(ALPHABET), list(characters + BLANK))
        """The characters that its boxes can hold."""
        self.choices = len(characters)
        self._acceptor = acceptor.arcsort()
        self.prior = lru_cache(maxsize=4096)(self._prior)

    def best(self, arcs: Arcs, count: int) -> dict[str, float]:
        """The likeliest texts that the boxes' arcs spell, with their priors."""
        paths = pynini.shortestpath(pynini.compose(_lattice(arcs), self._acceptor), nshortest=count).paths()
        priors: dict[str, float] = {}
        for text, _, weight in paths.items():
            # Taking the boxes' costs off again is quicker than looking each text up.
            priors[text] = priors.get(text, 0) + math.exp(sum(map(getitem, arcs, text)) - float(weight))
        return priors

    def _prior(self, text: str) -> float:
        """0 for a text that the grammar does not accept."""
        path = pynini.compose(text, self._acceptor)
        if not path.num_states():
            return 0
        return math.exp(-float(pynini.shortestdistance(path, reverse=True)[path.start()]))


def compile_grammars(lexicons: Lexicons, train_boxes: int, engine_boxes: int) -> dict[str, Grammar]:
    """By kind of field."""
    engines = {engine.zfill(engine_boxes) for engine in lexicons.engines}
    any_engine = _one_of(DIGITS) ** engine_boxes
    kinds = {
        "date": (DIGITS, _date()),
        "time": (DIGITS, _one_of(_numbers(range(24))) + _one_of(_numbers(range(60)))),
        "station": (LETTERS, _one_of(lexicons.stations)),
        "train": (DIGITS + LETTERS, _aligned(_mix(lexicons.trains, LISTED_TRAINS, _any_train(train_boxes)))),
        "digits": (DIGITS, _mix(engines, LISTED_ENGINES, any_engine)),
    }
    return {kind: Grammar(*parts) for kind, parts in kinds.items()}


def compile_patterns(shares: Mapping[str, float], symbols: Mapping[str, str]) -> Grammar:
    """For markings. Each symbol of a pattern stands for one of its characters; blanks may come anywhere."""
    boxes = {symbol: _one_of(characters).optimize() for symbol, characters in symbols.items()}
    forms = [sum((boxes[s] for s in pattern), _chance(share)) for pattern, share in shares.items()]
    # Made deterministic, it gives a text that fits two patterns the prior of the likelier.
    acceptor = pynini.determinize(pynini.union(*forms).rmepsilon()).minimize()
    for state in acceptor.states():
        acceptor.add_arc(state, _arc(BLANK, 0, state))
    return Grammar("".join(symbols.values()), acceptor)


def _date() -> Fst:
    """DDMMYY. Years run from 2000 to 2099, so every fourth is a leap year."""
    days = [f"{date(2001, 1, 1) + timedelta(day):%d%m}" for day in range(365)]
    common = pynini.string_map(days) + pynini.string_map(_numbers(range(100)))
    leap = pynini.accep("2902") + pynini.string_map(_numbers(range(0, 100, 4)))
    return _chance(1 / DAYS) + (common | leap).optimize()


def _any_train(boxes: int) -> Fst:
    """Each count of letters is as likely as the next, and so is each count of digits that fits."""
    first = _chance(TRAIN_LEADING_ZERO) + "0" | _chance(1 - TRAIN_LEADING_ZERO) + _one_of(DIGITS[1:])
    forms = []
    for letters in range(min(MAX_TRAIN_LETTERS, boxes - MIN_TRAIN_DIGITS) + 1):
        lengths = range(MIN_TRAIN_DIGITS, boxes - letters + 1)
        number = _chance(1 / len(lengths)) + first + _one_of(DIGITS) ** (lengths[0] - 1, lengths[-1] - 1)
        forms.append(_one_of(LETTERS) ** letters + number if letters else number)
    return _chance(1 / len(forms)) + pynini.union(*forms).optimize()


def _aligned(text: Fst) -> Fst:
    """Written from the left, or up to the right."""
    blanks = pynini.accep(BLANK)
    return (text + blanks.star | blanks.plus + text).rmepsilon()


def _mix(listed: Collection[str], share: float, unlisted: Fst) -> Fst:
    return _chance(share) + _one_of(listed) | _chance(1 - share) + unlisted if listed else unlisted


def _one_of(texts: Collection[str]) -> Fst:
    """Each as likely as the next."""
    return _chance(1 / max(len(texts), 1)) + pynini.string_map(sorted(texts)).project("input")


def _chance(probability: float) -> Fst:
    return pynini.accep("", weight=-math.log(probability))


def _numbers(numbers: Iterable[int]) -> list[str]:
    return [f"{number:02}" for number in numbers]


def _lattice(costs: Arcs) -> Fst:
    lattice = pynini.Fst()
    lattice.add_states(len(costs) + 1)
    lattice.set_start(0).set_final(len(costs))
    for box, arcs in enumerate(costs):
        for character, cost in arcs.items():
            lattice.add_arc(box, _arc(character, cost, box + 1))
    return lattice


@cache
def _arc(character: str, cost: int, state: int) -> Any:
    return pynini.Arc(ord(character), ord(character), cost, state)
