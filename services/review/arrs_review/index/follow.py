"""Keeps the index in step with each centre's numbered results. Any number of replicas can do so at once."""

from collections.abc import Sequence
from itertools import islice

from sqlalchemy import Connection, delete, insert, select, update

from arrs.errors import InputError, NotFoundError
from arrs.evidence.archive import Archive
from arrs.serving.logs import log
from arrs.v1.result_pb2 import STATE_PURGED, Result
from arrs_review.index.database import Database
from arrs_review.index.entries import Entry, entry_of
from arrs_review.index.schema import cassettes, cursors, tallies, terms

BATCH_RESULTS = 100


def advance(database: Database, archive: Archive) -> bool:
    """Indexes the next results. False if there were none."""
    token = _cursor(database, archive.centre)
    try:
        results = list(islice(archive.ledger.after(token), BATCH_RESULTS))
    except InputError:
        log.warning("the store is behind the index, which is rebuilt", centre=archive.centre)
        forget(database, archive.centre)
        return True
    if not results:
        return False
    latest = {result.cassette_id: result for result in results}
    entries = {cassette_id: _read(archive, result) for cassette_id, result in latest.items()}
    with database.transaction() as connection:
        mine = (cursors.c.centre == archive.centre) & (cursors.c.token == token)
        if connection.execute(update(cursors).where(mine).values(token=results[-1].token)).rowcount:
            _write(database, connection, archive.centre, entries)
    return True


def forget(database: Database, centre: str) -> None:
    """Empties the centre's part of the index, for `advance` to fill again."""
    with database.transaction() as connection:
        for table in (cursors, terms, tallies, cassettes):
            connection.execute(delete(table).where(table.c.centre == centre))


def _cursor(database: Database, centre: str) -> int:
    with database.transaction() as connection:
        token = connection.scalar(select(cursors.c.token).where(cursors.c.centre == centre))
        if token is None:
            connection.execute(
                database.insert(cursors).values(centre=centre, token=0).on_conflict_do_nothing()
            )
        return token or 0


def _read(archive: Archive, result: Result) -> Entry | None:
    """None for a cassette that is gone."""
    history = _with(archive.history(result.cassette_id), result)
    if any(earlier.state == STATE_PURGED for earlier in history):
        return None
    try:
        return entry_of(archive, history)
    except NotFoundError as error:
        log.error("not indexed", centre=archive.centre, cassette=result.cassette_id, reason=error.reason)
        return None


def _with(history: Sequence[Result], result: Result) -> list[Result]:
    """A result is in the stream a moment before it is in its cassette's history."""
    return list(history) if history and history[-1].token >= result.token else [*history, result]


def _write(database: Database, connection: Connection, centre: str, entries: dict[str, Entry | None]) -> None:
    known = (cassettes.c.centre == centre) & cassettes.c.id.in_(entries)
    serials = connection.scalars(select(cassettes.c.serial).where(known)).all()
    for table in (terms, tallies):
        connection.execute(delete(table).where(table.c.centre == centre, table.c.serial.in_(serials)))
    gone = [cassette_id for cassette_id, entry in entries.items() if entry is None]
    connection.execute(delete(cassettes).where(cassettes.c.centre == centre, cassettes.c.id.in_(gone)))
    for entry in filter(None, entries.values()):
        add = database.insert(cassettes).values(entry.row)
        connection.execute(add.on_conflict_do_update(index_elements=["centre", "serial"], set_=entry.row))
        key = {"centre": centre, "serial": entry.row["serial"]}
        connection.execute(insert(terms), [key | {"term": term} for term in entry.terms])
        counts = [
            key | {"what": what, "name": name, "number": n} for (what, name), n in entry.tallies.items()
        ]
        if counts:
            connection.execute(insert(tallies), counts)
