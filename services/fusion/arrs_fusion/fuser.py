"""The service's entry: from a strip's and a card's readings to the journey."""

from collections.abc import Sequence

from arrs.configuration import Configuration
from arrs.journeys import FORMAT_VERSION
from arrs.rail import load_reference
from arrs.rail.network import Network
from arrs.reasons import JourneyReason
from arrs.v1.card_pb2 import CardReading, Row
from arrs.v1.journey_pb2 import Call, Journey, Mission, Pin
from arrs.v1.strip_pb2 import StripReading
from arrs_fusion.arrays import Floats
from arrs_fusion.checks import Checks
from arrs_fusion.choices import OTHER, card_choices
from arrs_fusion.corrections import correct_row
from arrs_fusion.courses import row_courses
from arrs_fusion.distances import WEAR_PRIOR, WEARS
from arrs_fusion.legs import lay_legs, station_name
from arrs_fusion.limits import LimitTables
from arrs_fusion.missions import Judge, Placed
from arrs_fusion.recorder import add_doubts
from arrs_fusion.recording import Recording
from arrs_fusion.search import place_rows
from arrs_fusion.stops import PIN_MM, Stops
from arrs_fusion.thresholds import load_thresholds
from arrs_fusion.timeline import build_timeline, iso

# A card belongs to another strip if that is likelier than not, or if its rows fit less than this on average.
MIN_MEAN_FIT = 0.5


class Fuser:
    """Holds one configuration's reference and thresholds. It keeps nothing from one cassette to the next."""

    def __init__(self, configuration: Configuration) -> None:
        self._thresholds = load_thresholds(configuration.thresholds)
        self._reference = load_reference(configuration.reference)
        self._network = Network(self._reference)
        self._limit_tables = LimitTables(self._reference)
        self._hashes = self._reference.sha256, self._thresholds.sha256

    def fuse(self, strip: StripReading | None, card: CardReading | None, pins: Sequence[Pin] = ()) -> Journey:
        """A strip alone gets the findings that need no card. A card alone is passed through."""
        journey = Journey(format_version=FORMAT_VERSION)
        journey.reference_sha256, journey.thresholds_sha256 = self._hashes
        if card is not None:
            journey.card.CopyFrom(card)
        if strip is None:
            return journey
        journey.strip.CopyFrom(strip)
        recording = Recording.of(journey.strip, self._thresholds, [pin.mm for pin in pins])
        add_doubts(journey.strip, recording.faults)
        if card is None:
            journey.problems.append(JourneyReason.NO_CARD)

        usable = [pin for pin in pins if pin.station and -PIN_MM <= pin.mm <= recording.trace.mm[-1] + PIN_MM]
        missions, wear = self._place(journey, usable, recording)
        if len(usable) < len(pins) or {pin.row for pin in pins} - {mission.row for mission in missions}:
            journey.problems.append(JourneyReason.PIN_UNUSED)
        legs = list(lay_legs(missions, recording.stops, wear, self._network))
        if any(leg.ways for leg in legs):
            journey.wear = round(float(wear @ WEARS), 4)
        timeline = build_timeline(recording.trace, recording.stops, missions)
        journey.timeline.CopyFrom(timeline.message())

        checks = Checks(recording, card, missions, legs, timeline, self._limit_tables, self._thresholds)
        journey.limits.extend(checks.limits.messages())
        journey.findings.extend(checks.findings())
        journey.unchecked.extend(checks.unchecked())
        return journey

    def _place(self, journey: Journey, pins: list[Pin], recording: Recording) -> tuple[list[Placed], Floats]:
        """Adds the missions and corrects the card. Returns those placed, and the belief in each wear."""
        stops, gaps = recording.stops, recording.gaps
        rows = journey.card.rows
        if not rows:
            return [], WEAR_PRIOR
        choices = card_choices(journey.card, pins, self._reference)
        courses = [row_courses(row, self._reference, self._network) for row in choices]
        outcome = place_rows(list(zip(choices, courses, strict=True)), stops, gaps)
        beliefs = list(zip(rows, choices, outcome.beliefs, strict=True))
        missions = Judge(stops, gaps, journey.strip.doubts, self._reference).placed(beliefs)

        # Rows that are on another roll count against the card only if this roll has running to spare.
        spare_running = not all(
            shunting for _, _, shunting in recording.outside([(m.best.first, m.best.last) for m in missions])
        )
        mean_fit = sum(mission.fit for mission in missions) / max(len(rows if spare_running else missions), 1)
        if not pins and (outcome.other_strip > 0.5 or mean_fit < MIN_MEAN_FIT):
            journey.problems.append(JourneyReason.OTHER_STRIP)
            journey.missions.extend(self._mission(row, None, stops) for row in rows)
            return [], WEAR_PRIOR
        remaining = iter(missions)
        for row, row_choices, belief in beliefs:
            placed = next(remaining) if belief.best else None
            if placed:
                correct_row(row, row_choices, belief, placed)
            journey.missions.append(self._mission(row, placed, stops))
        return missions, outcome.wear

    def _mission(self, row: Row, placed: Placed | None, stops: Stops) -> Mission:
        mission = Mission(row=row.row, train=row.train.text, listed=row.train.text in self._reference.trains)
        if placed is None:
            mission.reason, mission.time_uncertain = JourneyReason.NOT_PLACED, True
            return mission
        mission.sure, mission.reason = placed.reason is None, placed.reason or ""
        mission.departure, mission.arrival = iso(placed.best.departure_s), iso(placed.best.arrival_s)
        mission.time_uncertain = placed.time_reason is not None or placed.calls_off_strip
        # Where the strip fits no station that was read, the call keeps what the card says.
        ends = {placed.best.first: row.origin.text, placed.best.last: row.destination.text}
        for station, stop in placed.calls:
            code = ends[stop] if station == OTHER else station
            if not stops.open_end[stop]:
                mission.calls.append(
                    Call(station=code, mm=stops.from_mm[stop], name=station_name(code, self._reference))
                )
        return mission
