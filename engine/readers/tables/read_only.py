"""Connect to a database so that a query cannot change it.

The database enforces that where it can. Where its driver would run several statements, which could end the read-only
transaction, or where it has no such transaction, the query's text is checked as well.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from vatmine.errors import InputError

READ_ONLY = {
    "postgresql": "SET TRANSACTION READ ONLY",
    "oracle": "SET TRANSACTION READ ONLY",
    "mysql": "START TRANSACTION READ ONLY",
    "mariadb": "START TRANSACTION READ ONLY",
}
ONE_STATEMENT_DRIVERS = ("pysqlite", "psycopg")  # these refuse a second statement themselves
COMMENT = r"--[^\n]*+|/\*(?!M?!)(?s:.*?)\*/"  # MySQL runs the text of /*! */
QUOTED = r"""'[^'\\]*+'|"[^"\\]*+\""""
SELECT = re.compile(rf"(?>[\s(]|{COMMENT})*+(SELECT|WITH|VALUES|TABLE|FROM)\b", re.IGNORECASE)
# Semicolons only within quotes, and none of the signs by which dialects disagree on where quotes are.
ONE_STATEMENT = re.compile(rf"""[^;]*+|(?:{QUOTED}|(?!--|/\*)[^;'"\\$#`\[])*+""")
WRITING = re.compile(
    r"\b(ALTER|BACKUP|COMMIT|CREATE|DBCC|DELETE|DENY|DROP|EXEC|EXECUTE|GRANT|INSERT|INTO|KILL|MERGE|RESTORE|REVOKE"
    r"|SHUTDOWN|TRUNCATE(?!\s*\()|UPDATE)\b",  # TRUNCATE(x, 2) is a function
    re.IGNORECASE,
)


def check_query(query: str, backend: str, driver: str) -> None:
    """Refuse all but one statement that reads."""
    if not SELECT.match(query):
        raise InputError("--query may only read; start it with SELECT or WITH")
    if driver in ONE_STATEMENT_DRIVERS:
        return
    if not ONE_STATEMENT.fullmatch(query.rstrip("; \t\r\n")):
        raise InputError("--query may hold only one statement; leave out the semicolon")
    code = re.sub(rf"{QUOTED}|{COMMENT}|`[^`]*+`|\[[^\]]*+\]", " ", query)
    if backend != "postgresql" and (found := WRITING.search(code)):
        raise InputError(f"--query may only read, and it holds {found[1]}; if that is a name, put it in quotes")


def _sqlite_file(url: Any) -> Any:
    """The URL that opens the same file read-only, whatever mode it asked for."""
    name = url.database or ""
    if "uri" in url.query and name.startswith("file:"):
        name = url2pathname(urlsplit(name).path)
    if not Path(name).is_file():
        raise InputError(f"{name}: there is no such database; write sqlite:///relative.db or sqlite:////absolute.db")
    return url.set(database=Path(name).resolve().as_uri()).update_query_dict({"uri": "true", "mode": "ro"})


@contextmanager
def connected(sqlalchemy: Any, url: Any) -> Iterator[Any]:
    """A connection whose transaction is rolled back."""
    backend, options = url.get_backend_name(), {}
    url = url.difference_update_query(["autocommit"])
    if backend == "sqlite":
        url = _sqlite_file(url)
    elif backend == "duckdb" and url.database and not url.database.startswith(":memory:"):
        options["read_only"] = True
    with sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, connect_args=options).connect() as connection:
        if backend in READ_ONLY:
            connection.exec_driver_sql(READ_ONLY[backend])
        yield connection
