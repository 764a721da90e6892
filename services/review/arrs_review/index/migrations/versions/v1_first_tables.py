"""The first tables."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def _key(name: str, kind: Any) -> sa.Column[Any]:
    return sa.Column(name, kind, primary_key=True, autoincrement=False)


def _required(name: str, kind: Any, default: str | None = None) -> sa.Column[Any]:
    return sa.Column(name, kind, nullable=False, server_default=default)


def upgrade() -> None:
    op.create_table("cursors", _key("centre", sa.Text), _required("token", sa.BigInteger))
    op.create_table(
        "cassettes",
        _key("centre", sa.Text),
        _key("serial", sa.BigInteger),
        _required("id", sa.Text),
        _required("revision", sa.Integer),
        _required("state", sa.Text),
        _required("received", sa.Double),
        _required("summary", sa.JSON),
        sa.Column("rank", sa.Integer),
        sa.Column("waiting_since", sa.Double),
        _required("alone", sa.Boolean),
        sa.Column("spot_check", sa.Text),
        _required("needs_pictures", sa.Boolean),
        sa.Column("claimed_by", sa.Text),
        sa.Column("claimed_name", sa.Text),
        _required("claimed_until", sa.Double, "0"),
        _required("decided", sa.Integer, "0"),
        _required("pictures_after", sa.Double, "0"),
    )
    op.create_index("cassettes_by_id", "cassettes", ["centre", "id"], unique=True)
    op.create_index("cassettes_by_time", "cassettes", ["centre", "received"])
    op.create_index(
        "cassettes_in_queue",
        "cassettes",
        ["centre", "rank", "serial", "waiting_since", "decided", "revision"],
        sqlite_where=sa.text("rank IS NOT NULL"),
        postgresql_where=sa.text("rank IS NOT NULL"),
    )
    op.create_index(
        "cassettes_without_pictures",
        "cassettes",
        ["rank", "received"],
        sqlite_where=sa.text("needs_pictures = 1"),
        postgresql_where=sa.text("needs_pictures"),
    )
    op.create_table(
        "terms",
        _key("centre", sa.Text),
        _key("term", sa.Text),
        _key("block", sa.BigInteger),
        _required("bits", sa.BigInteger),
        sqlite_with_rowid=False,
    )
    op.create_index("terms_by_block", "terms", ["block", "centre"])
    op.create_table(
        "tallies",
        _key("centre", sa.Text),
        _key("serial", sa.BigInteger),
        _key("what", sa.Text),
        _key("name", sa.Text),
        _required("number", sa.Integer),
    )
    op.create_table(
        "sessions",
        _key("token_sha256", sa.Text),
        _required("subject", sa.Text),
        _required("name", sa.Text),
        _required("rights", sa.JSON),
        _required("expires", sa.Double),
    )
