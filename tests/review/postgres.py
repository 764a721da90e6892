"""Empty databases on a PostgreSQL server of our own."""

import itertools
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from tests.deploy.cluster import Postgres


@contextmanager
def postgres():
    """Gives a function that makes one and returns its URL."""
    numbers = itertools.count()

    def new_database():
        with psycopg.connect(server.url, autocommit=True) as connection:
            name = f"review_{next(numbers)}"
            connection.execute(f"CREATE DATABASE {name} ENCODING 'UTF8' LOCALE 'C.UTF-8' TEMPLATE template0")
        return f"{server.url.rpartition('/')[0]}/{name}"

    with TemporaryDirectory() as folder, Postgres(Path(folder)) as server:
        yield new_database
