"""The cassettes whose pictures should be ready before anyone opens them."""

import time

from sqlalchemy import select, update

from arrs_review.index.database import Database
from arrs_review.index.schema import cassettes


def take(database: Database, for_s: float) -> tuple[str, str, int] | None:
    """The centre, id and revision of the one that a checker will come to first. No other replica gets it."""
    now = time.time()
    due = cassettes.c.needs_pictures & (cassettes.c.pictures_after < now)
    query = select(cassettes.c.centre, cassettes.c.id, cassettes.c.revision).where(due)
    query = query.order_by(cassettes.c.rank, cassettes.c.received).limit(1)
    with database.transaction() as connection:
        queued = connection.execute(query.where(cassettes.c.rank.is_not(None))).first()
        row = queued or connection.execute(query).first()
    if row is None:
        return None
    mine = update(cassettes).where(due, cassettes.c.centre == row.centre, cassettes.c.id == row.id)
    with database.transaction() as connection:
        taken = connection.execute(mine.values(pictures_after=now + for_s)).rowcount
    return (row.centre, row.id, row.revision) if taken else take(database, for_s)


def finish(database: Database, centre: str, cassette_id: str, revision: int) -> None:
    """A revision that came meanwhile is still to do."""
    this = update(cassettes).where(cassettes.c.centre == centre, cassettes.c.id == cassette_id)
    still_due = cassettes.c.needs_pictures & (cassettes.c.revision != revision)
    with database.transaction() as connection:
        connection.execute(this.values(needs_pictures=still_due, pictures_after=0))
