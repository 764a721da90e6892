"""What goes wrong in the machine, sorted by what can be done about it."""

from arrs.errors import ArrsError


class ScanError(ArrsError):
    """This pass gave no whole image. The paper is unharmed, and another pass may do."""


class PaperError(ArrsError):
    """The paper is jammed or torn. Nothing may move until a person has seen to it."""


class DeviceError(ArrsError):
    """A device is missing, silent or out of order, through no fault of the cassette."""
