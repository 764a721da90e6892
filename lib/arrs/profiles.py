"""Strip profiles: what one type of paper looks like, and how its pens move.

Lay the strip with its start on the left. `x` runs along the paper and `y` down from its top edge, both in mm.
"""

import hashlib
from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field, NonNegativeFloat, PositiveFloat, model_validator

from arrs.errors import ConfigurationError
from arrs.toml_files import Table, read_toml

BUILT_IN = Path(__file__).parent / "data" / "strips"


class Pricks(Table):
    y_mm: NonNegativeFloat
    pitch_mm: PositiveFloat


class Pen(Table):
    zero_mm: NonNegativeFloat
    full_mm: NonNegativeFloat
    arm_mm: float = 0
    offset_mm: float = 0

    @model_validator(mode="after")
    def _can_draw(self) -> Self:
        if self.zero_mm == self.full_mm:
            raise ValueError("zero_mm and full_mm are the same")
        if 0 < abs(self.arm_mm) <= abs(self.full_mm - self.zero_mm) / 2:
            raise ValueError("arm_mm is too short to reach from zero_mm to full_mm")
        return self

    def y_mm(self, share: ArrayLike) -> NDArray[np.float64]:
        """Where the pen is at a share (0 to 1) of its full scale."""
        return self.zero_mm + np.asarray(share, np.float64) * (self.full_mm - self.zero_mm)

    def lead_mm(self, y_mm: ArrayLike) -> NDArray[np.float64]:
        """How far ahead of the paper fed the pen draws at `y_mm`: its offset and the bow of its arc."""
        swing = np.asarray(y_mm, float) - (self.zero_mm + self.full_mm) / 2
        bow = abs(self.arm_mm) - np.sqrt(np.maximum(self.arm_mm**2 - swing**2, 0))
        return np.asarray(self.offset_mm + np.sign(self.arm_mm) * bow)


class SpeedPen(Pen):
    full_scale_kmh: PositiveFloat
    rule_every_kmh: PositiveFloat


class TimePen(Pen):
    period_min: PositiveFloat
    shape: Literal["sawtooth", "triangle"]
    rule_every_min: PositiveFloat

    def share(self, clock_s: ArrayLike) -> NDArray[np.float64]:
        """The share of full scale that the pen shows at `clock_s` seconds into its period."""
        phase = np.asarray(clock_s, np.float64) / (self.period_min * 60) % 1
        return phase if self.shape == "sawtooth" else 1 - np.abs(2 * phase - 1)


class Lane(Table):
    name: str
    y_mm: NonNegativeFloat
    offset_mm: float = 0
    marks: dict[str, Annotated[tuple[tuple[float, float], ...], Field(min_length=2)]]
    """Each event's polyline, as (along, down) mm from its start."""


class StripProfile(Table):
    name: str = Field(min_length=1)
    width_mm: PositiveFloat
    mm_per_km: PositiveFloat
    creep_mm_per_hour: NonNegativeFloat = 0
    pricks: Pricks | None = None
    speed: SpeedPen
    time: TimePen | None = None
    lanes: tuple[Lane, ...] = ()

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.model_dump_json(exclude_defaults=True).encode()).hexdigest()


def read_profile(path: Path) -> StripProfile:
    return read_toml(path, StripProfile, "docs/profiles.md")


def load_profiles(folder: Path | None = None) -> dict[str, StripProfile]:
    """The built-in profiles and those in `folder`, by name. A file replaces its built-in namesake."""
    return _read_folder(BUILT_IN) | (_read_folder(folder) if folder else {})


def _read_folder(folder: Path) -> dict[str, StripProfile]:
    profiles: dict[str, StripProfile] = {}
    for path in sorted(folder.glob("*.[tT][oO][mM][lL]")):
        profile = read_profile(path)
        if profiles.setdefault(profile.name, profile) is not profile:
            raise ConfigurationError(f"Two profiles in {folder} are named {profile.name}", "Rename one")
    if not profiles:
        raise ConfigurationError(f"{folder} holds no strip profile", "Give a folder of *.toml files")
    return profiles
