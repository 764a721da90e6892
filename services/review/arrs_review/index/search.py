"""Finds cassettes by all of several terms, the latest first.

A row of `terms` is one term's bits for a block of cassettes. So however common two terms are, and however
seldom they go together, a search meets at most one row of each for every block.
"""

from collections.abc import Iterable, Sequence
from functools import reduce

from sqlalchemy import ColumnElement, Connection, RowMapping, delete, literal, select, update
from sqlalchemy.types import BigInteger

from arrs_review.index.database import Database
from arrs_review.index.queue import PAGE_CASSETTES
from arrs_review.index.schema import cassettes, terms

# The bits of a positive 64-bit integer.
BLOCK_CASSETTES = 63


def search(database: Database, centre: str, wanted: Sequence[str], before: int = 0) -> Sequence[RowMapping]:
    """One page. `before` is the last serial of the page before."""
    page = select(cassettes).where(cassettes.c.centre == centre).order_by(cassettes.c.serial.desc())
    if before:
        page = page.where(cassettes.c.serial < before)
    with database.transaction() as connection:
        if wanted:
            page = page.where(cassettes.c.serial.in_(_having(connection, centre, wanted, before)))
        return connection.execute(page.limit(PAGE_CASSETTES)).mappings().all()


def file_under(
    database: Database, connection: Connection, centre: str, serial: int, new: Iterable[str]
) -> None:
    """Replaces a cassette's terms."""
    block, place = divmod(serial, BLOCK_CASSETTES)
    bit = literal(1 << place, BigInteger)
    near = (terms.c.centre == centre) & (terms.c.block == block)
    connection.execute(delete(terms).where(near, terms.c.bits == bit))
    connection.execute(
        update(terms).where(near, terms.c.bits.bitwise_and(bit) != 0).values(bits=terms.c.bits - bit)
    )
    if rows := [{"centre": centre, "term": term, "block": block, "bits": 1 << place} for term in new]:
        add = database.insert(terms)
        merged = {"bits": terms.c.bits.bitwise_or(add.excluded.bits)}
        connection.execute(add.on_conflict_do_update(index_elements=terms.primary_key, set_=merged), rows)


def _having(connection: Connection, centre: str, wanted: Sequence[str], before: int) -> list[int]:
    """The serials of enough cassettes to fill a page, if there are that many."""
    first, *others = lists = [terms.alias() for _ in wanted]
    each: list[ColumnElement[int]] = [one.c.bits for one in lists]
    bits = reduce(lambda all_so_far, more: all_so_far.bitwise_and(more), each)
    query = select(first.c.block, bits).where(bits != 0, *(one.c.block == first.c.block for one in others))
    for one, term in zip(lists, wanted, strict=True):
        query = query.where(one.c.centre == centre, one.c.term == term)
    if before:
        query = query.where(first.c.block <= before // BLOCK_CASSETTES)
    blocks = connection.execute(query.order_by(first.c.block.desc()).limit(PAGE_CASSETTES + 1))
    places = range(BLOCK_CASSETTES - 1, -1, -1)
    serials = [
        block * BLOCK_CASSETTES + place for block, found in blocks for place in places if found >> place & 1
    ]
    return serials[: PAGE_CASSETTES + BLOCK_CASSETTES]
