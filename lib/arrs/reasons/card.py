from arrs.reasons.phrase import Phrase


class CardReason(Phrase):
    """Why a field is not sure."""

    AMBIGUOUS = "could be read another way", "une autre lecture est possible"
