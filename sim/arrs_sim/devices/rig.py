"""The three devices put together, and a magazine to put in them."""

import shutil
import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pypylon import pylon

from arrs.cassettes import open_folder
from arrs.images import read_image
from arrs_sim.cassette import write_cassette
from arrs_sim.damage import CLEAN
from arrs_sim.devices import feeder
from arrs_sim.devices.line import Line
from arrs_sim.devices.mechanism import Cassette, Mechanism
from arrs_sim.devices.optics import Optics
from arrs_sim.plan import random_plan
from arrs_sim.truth import Json

CAMERA = {"interface": "BaslerCamEmu", "trigger": "FrameStart", "trigger_source": "Software"}
# The seed and length in km of each slot's run, and whether it has incidents. Slot 3 is empty.
MAGAZINE = {1: (1, 40, False), 2: (2, 60, True), 4: (3, 40, False)}


class Rig:
    """`device` is the InstantCamera that the program under test has yet to open."""

    def __init__(self, folder: Path, device: pylon.InstantCamera) -> None:
        self.optics = Optics(device, folder / "frames")
        self.mechanism = Mechanism({}, self.optics)
        self.line = Line(self.mechanism)
        self._tray = folder / "tray"

    def close(self) -> None:
        self.line.close()
        self.optics.close()

    def load(self, cassettes: Mapping[int, Cassette], sides: Iterable[Path]) -> None:
        """Fills the magazine, and stacks the cards' sides in the feeder."""
        self.mechanism.cassettes = dict(cassettes)
        shutil.rmtree(self._tray, ignore_errors=True)
        self._tray.mkdir(parents=True)
        for number, side in enumerate(sides):
            shutil.copyfile(side, self._tray / f"{number:04}.jpg")

    def load_folders(self, folders: Mapping[int, Path]) -> None:
        """Each has a tall strip at the camera's resolution, and its cards as JPEG. Its name is its label."""
        scans = {slot: open_folder(folders[slot]) for slot in sorted(folders)}
        self.load(
            {slot: Cassette(one.label, read_image(one.strips[0])) for slot, one in scans.items()},
            (side for one in scans.values() for side in one.cards),
        )

    def settings(self) -> dict[str, Any]:
        """As machine.toml would hold them. The long watchdog is for computers that are busy reading."""
        return {
            "name": "emulator",
            "camera": dict(CAMERA),
            "transport": {"port": self.line.port, "watchdog_s": 30, "stall_s": 60},
            "scanner": {"device": str(self._tray), "program": [sys.executable, "-I", "-S", feeder.__file__]},
        }


def write_magazine(folder: Path) -> dict[int, tuple[Path, Json]]:
    """Each slot's folder and truth."""
    damage = replace(CLEAN, quarter_turns=3, jpeg_quality=98)
    magazine = {}
    for slot, (seed, km, incidents) in MAGAZINE.items():
        path, plan = folder / f"DEMO-{seed}", random_plan(seed, km, incidents=incidents)
        magazine[slot] = (path, write_cassette(path, seed=seed, plan=plan, damage=damage))
    return magazine
