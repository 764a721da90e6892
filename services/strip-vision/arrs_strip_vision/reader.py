"""The way in: scans of one strip, to what its pens drew."""

from collections.abc import Sequence
from pathlib import Path

from arrs.configuration import Configuration
from arrs.errors import InputError
from arrs.profiles import load_profiles
from arrs.v1.strip_pb2 import StripReading
from arrs_strip_vision.bands import unroll
from arrs_strip_vision.identify import best_fits, cross_section
from arrs_strip_vision.reading import read_roll
from arrs_strip_vision.rectify import survey_scan
from arrs_strip_vision.scan import Scan
from arrs_strip_vision.sheet import take_sheet


class StripReader:
    def __init__(self, configuration: Configuration) -> None:
        self._profiles = load_profiles(configuration.profiles)

    def read(self, pieces: Sequence[Path], *, strip_type: str | None = None) -> StripReading:
        """`pieces` are in order of travel. `strip_type` forces a profile."""
        profiles = [self._profiles[strip_type]] if strip_type else list(self._profiles.values())
        sheets = []
        for path in pieces:
            scan = Scan(path)
            survey = survey_scan(scan)
            fits = best_fits(cross_section(survey), profiles, forced=bool(strip_type))
            if not fits:
                raise InputError(
                    f"The ruling in {scan.name} matches no strip profile", "Run `arrs profile draft`"
                )
            profiles = [fits[0].profile]
            sheets.append(take_sheet(scan, survey, fits[0]))
        reading = read_roll(unroll(sheets, profiles[0]), profiles[0])
        if reading is None:
            raise InputError(
                f"{pieces[0].name} is a blank strip: no pen drew on it", "Scan the recorded part"
            )
        return reading
