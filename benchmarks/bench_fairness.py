"""How long one centre's cassette waits behind another centre's backlog, in cassettes' time."""

import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from arrs_sim.cassette import write_cassette
from tests.system import System

BACKLOG = 500
TRIALS = 5
MOST_CASSETTES = 5


def variant(source: Path, number: int) -> Path:
    """The same pictures in other bytes, which makes them another cassette."""
    folder = shutil.copytree(source, source.with_name(f"k{number}"))
    for scan in folder.iterdir():
        scan.write_bytes(scan.read_bytes() + b"%d" % number)
    return folder


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as name,
        System(home := Path(name), ack_seconds=30, reconcile_seconds=30) as system,
    ):
        write_cassette(home / "source", seed=1, short=True)
        system.start("nats", "acquisition")
        quiet = system.add_centre("quiet")
        for number in range(BACKLOG + 50):
            system.submit(variant(home / "source", number))
        system.start("strip-vision", "card-ocr", "fusion", "export")
        system.result(system.submit(variant(home / "source", 1000), quiet), quiet)  # Loads every reader.

        waits_s, passed, backlog = [], [], len(system.archive.open_revisions())
        for trial in range(TRIALS):
            folder = variant(home / "source", 1001 + trial)
            cassette_id = system.submit(folder, quiet)
            start, before = time.monotonic(), system.archive.ledger.head()
            system.result(cassette_id, quiet)
            waits_s.append(time.monotonic() - start)
            passed.append(system.archive.ledger.head() - before)

    delay = statistics.mean(passed)
    print(f"Behind a backlog of {backlog}, another centre's cassette took {statistics.mean(waits_s):.1f} s.")
    print(
        f"Backlog cassettes that ended meanwhile: {passed}, mean {delay:.1f} (bar: at most {MOST_CASSETTES})"
    )
    sys.exit(delay > MOST_CASSETTES or backlog < BACKLOG)


if __name__ == "__main__":
    main()
