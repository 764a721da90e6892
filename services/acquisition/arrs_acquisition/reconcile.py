"""Makes the broker agree with the store. It reads the open revisions alone, never the archive."""

import threading
from datetime import UTC, datetime, timedelta

from arrs.broker.accounts import Accounts
from arrs.broker.bus import FILTERS, Bus
from arrs.errors import ArrsError, NotFoundError
from arrs.evidence.archive import Archive
from arrs.evidence.centres import Centres
from arrs.serving import metrics
from arrs.serving.logs import log

# A revision is opened a moment before it is written. One that is still missing after this never will be.
ABANDONED = timedelta(days=1)


def reconcile(archive: Archive, bus: Bus, *, everything: bool = False) -> int:
    """Sends on each open revision that the broker has no message for, or all of them, and counts them."""
    now, opened = datetime.now(UTC), archive.open_revisions()
    under_way = bus.under_way(archive.centre)
    sent = 0
    for (cassette_id, number), since in sorted(opened.items(), key=lambda item: item[1]):
        if not everything and (cassette_id, number) in under_way:
            continue
        try:
            revision = archive.revision(cassette_id, number)
        except NotFoundError:
            del opened[cassette_id, number]
            if now - since > ABANDONED:
                archive.close(cassette_id, number)
            continue
        if archive.is_open(cassette_id, number):
            bus.drive(archive, revision)
            log.info("sent on", centre=archive.centre, cassette=cassette_id, revision=number)
            sent += 1
    metrics.REDRIVEN.labels(archive.centre).inc(sent)
    metrics.OPEN.labels(archive.centre).set(len(opened))
    metrics.OLDEST_OPEN.labels(archive.centre).set((now - min(opened.values(), default=now)).total_seconds())
    return sent


def reconcile_on_schedule(
    centres: Centres, bus: Bus, accounts: Accounts, every_s: float, stop: threading.Event
) -> None:
    """Also measures the backlog, here, so that the figure is there while a service has no replica."""
    while not stop.is_set():
        try:
            for name in centres.names():
                archive = centres.archive(name)
                reconcile(archive, bus)
                for service in FILTERS:
                    metrics.BACKLOG.labels(service, name).set(bus.backlog(service, name))
                metrics.DEAD_LETTERS.labels(name).set(len(archive.ledger.failures()))
                accounts.announce(centres.get(name))
                metrics.RECONCILED.labels(name).set_to_current_time()
        except ArrsError as error:
            log.warning("not reconciled", reason=error.reason)
        stop.wait(every_s)
