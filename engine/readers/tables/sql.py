"""The result of a SQL query as a table, read through a server-side cursor where the database has them."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

from vatmine.errors import InputError, need
from vatmine.readers.source import Job
from vatmine.readers.tables.grids import Table
from vatmine.readers.tables.rows import RowTable

SECRET = re.compile("pass|pwd|token|secret|key|odbc_connect", re.IGNORECASE)


def _query_rows(address: str, job: Job) -> Iterator[Sequence[Any]]:
    """The column names, then the rows. Nothing is committed, and no message holds the password."""
    sqlalchemy = need("sqlalchemy", "sql")
    try:
        url = sqlalchemy.make_url(address)
    except (sqlalchemy.exc.ArgumentError, ValueError):
        url = None
    if url is None or address.partition("?")[0].count("@") > 1 or (url.host and "@" in (url.database or "")):
        raise InputError(
            "the database URL is not of the form kind://user:password@host/name; "
            "write @ and / in a password as %40 and %2F"
        )
    if url.get_backend_name() == "sqlite" and "uri" not in url.query and not os.path.isfile(url.database or ""):
        raise InputError(
            f"{url.database}: there is no such database; write sqlite:///relative.db or sqlite:////absolute.db"
        )
    try:
        with sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).connect() as connection:
            streaming = connection.execution_options(stream_results=True, yield_per=2000, no_parameters=True)
            result = streaming.exec_driver_sql(job.reading.query)
            yield list(result.keys())
            for rows in result.partitions():
                yield from map(tuple, rows)
    except ImportError as error:
        raise InputError(
            f"the driver for this database is missing; install {error.name}, or name another in the URL"
        ) from None
    except (sqlalchemy.exc.SQLAlchemyError, ValueError, TypeError) as error:
        cause = str(getattr(error, "orig", None) or error).strip().partition("\n")[0]
        secrets = [part for key, parts in url.normalized_query.items() if SECRET.search(key) for part in parts]
        for secret in filter(None, [url.password, *secrets]):
            cause = cause.replace(secret, "***")
        raise InputError(f"the query failed: {cause}; check the URL and --query") from None


def query(address: str, job: Job) -> Table:
    rows = _query_rows(address, job)
    return RowTable(job.name, "row", list(map(str, next(rows))), enumerate(rows, 1), job)
