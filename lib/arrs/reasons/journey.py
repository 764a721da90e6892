from arrs.reasons.phrase import Phrase


class JourneyReason(Phrase):
    """Why a mission is not sure, a stretch is unchecked or a finding is weak."""

    NO_LIMIT = "no speed limit known", "vitesse limite inconnue"
