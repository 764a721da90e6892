from arrs.reasons.phrase import Phrase


class StripReason(Phrase):
    """Why a stretch of strip is in doubt."""

    SPEED_PEN_DRY = "speed pen dry", "stylet de vitesse à sec"
    PENS_DISAGREE = "speed and time pens disagree", "les stylets de vitesse et de temps se contredisent"
    CLOCK_STOPPED = "clock stopped", "horloge arrêtée"
