"""The result of a SQL query as a table, read through a server-side cursor where the database has them."""

import re
import sqlite3
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any
from urllib.parse import unquote, unquote_plus

from vatmine.errors import InputError, need
from vatmine.options.labels import LONGEST
from vatmine.readers.grids.grid import Grid, Table
from vatmine.readers.sizes import groups_of, size_of
from vatmine.readers.source import Job
from vatmine.readers.tables.read_only import check_query, connected
from vatmine.readers.tables.rows import ROW, Numbered, RowTable, sized

MOST_FETCHED = 2000
BUFFERING_DRIVERS = ("mysqlconnector", "cymysql")  # SQLAlchemy has no server-side cursor for these
SECRET = re.compile(r"(?:pass|pwd|token|secret|key|odbc_connect)\w*\s*=\s*([^&;]+)", re.IGNORECASE)
Fetched = tuple[list[Sequence[Any]], int]  # some rows, and about their bytes


def _parsed(sqlalchemy: Any, address: str) -> Any:
    """An address with a stray @ is refused, as a part of its password would be taken for the host."""
    try:
        url = sqlalchemy.make_url(address)
    except (sqlalchemy.exc.ArgumentError, ValueError):
        url = None
    if url is None or (url.password and address.count("@") > 1) or (url.host and "@" in (url.database or "")):
        raise InputError(
            "the database URL is not of the form kind://user:password@host/name; "
            "leave out any jdbc:, and write every other @ as %40 and a / in a password as %2F"
        )
    return url


def _without_secrets(message: str, address: str, url: Any) -> str:
    spellings = (address, unquote(address), unquote_plus(address))
    secrets = {url.password, *(secret for spelling in spellings for secret in SECRET.findall(spelling))}
    for secret in sorted(filter(None, secrets), key=len, reverse=True):
        message = message.replace(secret, "***")
    return message


def _fetched(result: Any, is_local: bool, job: Job) -> Iterator[Fetched]:
    """As many rows at a time as fit if they are like the last, and as fit if each has a longest label."""
    count, most = 1, min(job.longest // LONGEST, MOST_FETCHED)
    while rows := result.cursor.fetchmany(count) if is_local else list(map(tuple, result.fetchmany(count))):
        size = size_of(list(chain.from_iterable(rows))) + ROW * len(rows)
        count = max(1, min(4 * count, most, job.budget.page * len(rows) // size))
        yield rows, size


def _check_streams(url: Any) -> None:
    """A driver that cannot stream would hold the whole result, whatever --memory is."""
    backend, driver = url.get_backend_name(), url.get_driver_name()
    if driver in BUFFERING_DRIVERS:
        raise InputError(
            f"the driver {driver} holds the whole result in memory; install PyMySQL, and start the URL with"
            f" {backend}+pymysql://"
        )


def _query_rows(address: str, job: Job) -> Iterator[Fetched]:
    """A row of the column names, then the rows. No message holds a password."""
    sqlalchemy, query = need("sqlalchemy", "sql"), job.reading.query or ""
    url = _parsed(sqlalchemy, address)
    try:
        _check_streams(url)
        check_query(query, url.get_backend_name(), url.get_driver_name())
        with connected(sqlalchemy, url) as connection:
            streaming = connection.execution_options(stream_results=True, max_row_buffer=1, no_parameters=True)
            result = streaming.exec_driver_sql(query)
            yield [list(result.keys())], 0
            yield from _fetched(result, url.get_driver_name() == "pysqlite", job)
    except ImportError as error:
        raise InputError(
            f"the driver for this database is missing; install {error.name}, or name another in the URL"
        ) from None
    except InputError as error:
        raise InputError(_without_secrets(error.message, address, url)) from None
    except (sqlalchemy.exc.SQLAlchemyError, sqlite3.Error, ValueError, TypeError) as error:
        cause = _without_secrets(str(getattr(error, "orig", None) or error), address, url).strip().partition("\n")[0]
        raise InputError(f"the query failed: {cause}; check the URL and --query, which may only read") from None


class _QueryTable(RowTable):
    """Rows stay in the lists in which they were fetched."""

    def __init__(self, address: str, job: Job) -> None:
        self._fetched = _query_rows(address, job)
        (names,), _ = next(self._fetched)
        self._held: list[Fetched] = []
        super().__init__(job.name, "row", list(map(str, names)), sized(enumerate(self._first_rows(), 1)), job)

    def _first_rows(self) -> Iterator[Sequence[Any]]:
        for fetched in self._fetched:
            self._held.append(fetched)
            yield from fetched[0]

    def _groups(self) -> Iterator[list[Numbered]]:
        first = 1
        for parts in groups_of(chain(self._held, self._fetched), self._job.budget.page // 2, 0):
            group = list(enumerate(chain.from_iterable(parts), first))
            first += len(group)
            yield group

    def grids(self, fixed: list[int], loose: list[int] | None) -> Iterator[Grid]:
        return self._grids(self._groups(), fixed, loose)


def query(address: str, job: Job) -> Table:
    return _QueryTable(address, job)
