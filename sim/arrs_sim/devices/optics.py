"""What pylon's camera emulator sees, through an uneven lamp and sensor, and the wire that triggers it.

The emulator has no line trigger, so it is triggered once for each frame's worth of lines.
"""

import os
import shutil
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from pypylon import genicam, pylon

Pixels = NDArray[np.uint8]

TILE_LEVEL = 245
# The lamp is this much dimmer at the ends of the line, and yellowish.
FALL_OFF = 0.4
LAMP = (0.95, 0.9, 0.75)


class Optics(pylon.ConfigurationEventHandler):  # type: ignore[misc]
    """`device` is the InstantCamera that the program under test has yet to open."""

    def __init__(self, device: pylon.InstantCamera, folder: Path) -> None:
        super().__init__()
        os.environ["PYLON_CAMEMU"] = "1"
        self._device, self._folder = device, folder
        self._drawn: Pixels | None = None
        self.paper: Pixels | None = None
        """(lines, width, RGB), or None when the white tile shows."""
        self.lit = True
        self.frame_lines = 1
        device.RegisterConfiguration(self, pylon.RegistrationMode_Append, pylon.Cleanup_None)

    def close(self) -> None:
        self._device.DeregisterConfiguration(self)

    def OnGrabStart(self, camera: pylon.InstantCamera) -> None:
        """The emulator replays a folder from its first file at each start."""
        self.frame_lines = self._device.Height.Value
        if self.paper is None or self.paper is not self._drawn:
            self._draw(self._device.Width.Value)
        self._device.TestImageSelector.Value = "Off"
        self._device.ImageFileMode.Value = "On"
        self._device.ImageFilename.Value = str(self._folder)

    def is_ready(self) -> bool:
        """Unlike real paper, ours waits for a camera that is behind, so a busy computer loses no frame."""
        with suppress(genicam.GenericException):
            if self._device.IsGrabbing() and not self._device.IsCameraDeviceRemoved():
                return bool(self._device.WaitForFrameTriggerReady(0, pylon.TimeoutHandling_Return))
        return True

    def trigger(self) -> None:
        with suppress(genicam.GenericException):  # A wire does not know whether a camera is at its end.
            self._device.ExecuteSoftwareTrigger()

    def fail_next_frame(self) -> None:
        self._device.ForceFailedBufferCount.Value = 1
        self._device.ForceFailedBuffer.Execute()

    def unplug(self) -> None:
        self._device.FirePnPCallback.Execute()

    def _draw(self, width: int) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir(parents=True)
        rng = np.random.default_rng(0)
        lamp = self.lit * np.outer(1 - FALL_OFF * np.linspace(-1, 1, width) ** 2, LAMP)
        gain = (lamp * rng.uniform(0.93, 1, (width, 3))).astype(np.float32)
        dark = rng.uniform(4, 12, (width, 3)).astype(np.float32)
        scene = np.full((1, 1, 3), TILE_LEVEL, np.uint8) if self.paper is None else self.paper
        margin = width - scene.shape[1]
        for first in range(0, len(scene), self.frame_lines):
            band = scene[first : first + self.frame_lines]
            edges = ((0, self.frame_lines - len(band)), (margin // 2, margin - margin // 2), (0, 0))
            frame = (np.pad(band, edges, "edge") * gain + dark + 0.5).astype(np.uint8)
            path = self._folder / f"{first:08}.png"
            cv2.imwrite(str(path), cv2.cvtColor(frame, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_PNG_COMPRESSION, 0])
        self._drawn = self.paper
