"""A site replaces our format by installing a package that declares a writer."""

from collections.abc import Callable
from importlib.metadata import entry_points
from pathlib import Path

from arrs.errors import ConfigurationError
from arrs_export.aida.log import Log
from arrs_export.aida.text import SIGNATURE, write_log

Writer = Callable[[Log, Path], None]
ENTRY_POINT_GROUP = "arrs.aida_writer"


def installed_writer() -> tuple[str, Writer]:
    """The writer in force, after its name and version."""
    found = list(entry_points(group=ENTRY_POINT_GROUP))
    if not found:
        return " ".join(SIGNATURE), write_log
    if len(found) > 1:
        names = " and ".join(sorted(entry.value for entry in found))
        raise ConfigurationError(f"Several AIDA writers are installed: {names}", "Uninstall all but one")
    entry = found[0]
    try:
        return f"{entry.value} {entry.dist.version if entry.dist else ''}", entry.load()
    except (ImportError, AttributeError) as error:
        raise ConfigurationError(
            f"The AIDA writer {entry.value} cannot be loaded: {error}", "Repair or uninstall its package"
        ) from error
