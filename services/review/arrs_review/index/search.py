"""Finds cassettes by all of several terms, the latest first."""

from collections.abc import Sequence

from sqlalchemy import Connection, RowMapping, Select, exists, func, select

from arrs_review.index.database import Database
from arrs_review.index.queue import PAGE_CASSETTES
from arrs_review.index.schema import cassettes, terms

# A term's last few cassettes tell how common it is: the further back they reach, the rarer.
SAMPLE_CASSETTES = 200


def search(database: Database, centre: str, wanted: Sequence[str], before: int = 0) -> Sequence[RowMapping]:
    """One page. `before` is the last serial of the page before."""
    with database.transaction() as connection:
        if wanted:
            serials = _having(centre, sorted(wanted, key=lambda term: _reach(connection, centre, term)))
        else:
            serials = select(cassettes.c.serial).where(cassettes.c.centre == centre)
        serial = serials.selected_columns.serial
        page = serials.where(serial < before) if before else serials
        found = connection.scalars(page.order_by(serial.desc()).limit(PAGE_CASSETTES)).all()
        rows = select(cassettes).where(cassettes.c.centre == centre, cassettes.c.serial.in_(found))
        return connection.execute(rows.order_by(cassettes.c.serial.desc())).mappings().all()


def _having(centre: str, wanted: Sequence[str]) -> Select[int]:
    """Walks the first term's cassettes, and looks each up under the others."""
    query = select(terms.c.serial).where(terms.c.centre == centre, terms.c.term == wanted[0])
    for term in wanted[1:]:
        other = terms.alias()
        query = query.where(
            exists().where(other.c.centre == centre, other.c.term == term, other.c.serial == terms.c.serial)
        )
    return query


def _reach(connection: Connection, centre: str, term: str) -> tuple[int, int]:
    """Lower for a rarer term."""
    last = _having(centre, [term]).order_by(terms.c.serial.desc()).limit(SAMPLE_CASSETTES).subquery()
    span = func.coalesce(func.max(last.c.serial) - func.min(last.c.serial), 0)
    count, serials = connection.execute(select(func.count(), span).select_from(last)).one()
    return count, -serials
