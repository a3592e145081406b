"""Queries, on SQLite and on a PostgreSQL server that the test starts in a folder of its own."""

import glob
import os
import shutil
import sqlite3
import subprocess
import tempfile
from pathlib import Path

import pytest
from reading import read, refusal
from support import command

from vatmine.errors import InputError
from vatmine.readers.tables.read_only import check_query

PASSWORD = "open-sesame"


@pytest.fixture(scope="module")
def postgres():
    """The URL of a server that listens only on a socket in its own folder."""
    initdb = shutil.which("initdb") or max(glob.glob("/usr/lib/postgresql/*/bin/initdb"), default=None)
    if not initdb:
        pytest.skip("PostgreSQL is not installed")
    pytest.importorskip("psycopg")
    user = "nobody" if os.geteuid() == 0 else None  # the server refuses to run as root
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *args):
            line = [Path(initdb).resolve().with_name(program), "-D", f"{folder}/data", *args]
            subprocess.run(line, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "secret").write_text(PASSWORD)
        if user:
            shutil.chown(folder, user)
        run("initdb", "-U", "miner", "--pwfile=secret", "-A", "scram-sha-256", "-E", "UTF8", "--no-sync")
        run("pg_ctl", "-w", "-l", f"{folder}/log", "-o", f"-k {folder} -c listen_addresses= -F", "start")
        try:
            yield f"postgresql+psycopg://miner:{PASSWORD}@/postgres?host={folder}"
        finally:
            run("pg_ctl", "-w", "-m", "immediate", "stop")


def test_postgresql_rows_come_through_a_server_side_cursor(postgres):
    query = "SELECT n % 2 AS id, (SELECT count(*) FROM pg_cursors)::text AS item FROM generate_series(1, 4) n"
    assert read(postgres, query=query, id="id", item="item").by_id() == {"0": ["1", "1"], "1": ["1", "1"]}
    assert read(postgres, query="SELECT ARRAY['a', 'b,c'] AS cart").records == [["a", "b,c"]]


def test_postgresql_password_is_nowhere(postgres, tmp_path):
    options = ["--query", "SELECT 1 AS id, 'tea' AS item", "--id", "id", "--item", "item", "--min-count", 1]
    done = command("mine", postgres, *options, "--session", tmp_path / "run")
    assert "tea" in done.stdout and PASSWORD not in done.stdout + done.stderr
    assert not any(PASSWORD.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    message = refusal(postgres.replace(PASSWORD, "wrong-sesame"), query="SELECT 1")
    assert "authentication failed" in message and "sesame" not in message


def test_bad_queries(tmp_path):
    assert "no such database" in refusal(f"sqlite:///{tmp_path}/a.db", query="SELECT 1")
    assert not list(tmp_path.iterdir())
    (tmp_path / "a.db").touch()
    assert "no such table" in refusal(f"sqlite:///{tmp_path}/a.db", query="SELECT * FROM orders")
    assert "--query" in refusal(f"sqlite:///{tmp_path}/a.db")
    assert "sesame" not in refusal("nosuchdriver://me:open@sesame@/db", query="SELECT 1")


WRITES = [
    "DROP TABLE sales",
    "DELETE FROM sales RETURNING *",
    "SELECT * FROM sales; DROP TABLE sales",
    "SELECT * FROM sales; COMMIT; BEGIN READ WRITE; DROP TABLE sales; COMMIT",
]


@pytest.mark.parametrize("form", ["sqlite:///{}", "sqlite:///file:{}?uri=true&mode=rwc"])
def test_no_query_changes_sqlite(tmp_path, form):
    database = sqlite3.connect(path := tmp_path / "a b.db")
    database.executescript("CREATE TABLE sales(r, p); INSERT INTO sales VALUES (1, 'a;b')")
    database.close()
    before, other = path.read_bytes(), tmp_path / "other.db"
    own = [f"VACUUM INTO '{other}'", f"ATTACH '{other}' AS o", "PRAGMA user_version=7", "/* SELECT */ VACUUM"]
    for query in [*WRITES, *own]:
        assert "only read" in refusal(form.format(path), query=query, format="table")
    query = "WITH t AS (SELECT 1) DELETE FROM sales RETURNING *"
    assert "readonly database" in refusal(form.format(path), query=query, format="table")
    assert "no such database" in refusal(form.format(other), query="SELECT 1")
    assert path.read_bytes() == before and list(tmp_path.iterdir()) == [path]
    query = "-- all\nSELECT p FROM sales, json_each('[1]') WHERE p LIKE '%;%';"
    assert read(form.format(path), query=query, format="table").records == [["p=a;b"]]


def test_no_query_changes_postgresql(postgres):
    import psycopg

    with psycopg.connect(postgres.replace("+psycopg", ""), autocommit=True) as database:
        database.execute("CREATE TABLE sales AS SELECT 1 AS r; CREATE SEQUENCE numbers")
        for address in (postgres, f"{postgres}&autocommit=true"):
            for query in [*WRITES, "WITH t AS (DELETE FROM sales RETURNING *) SELECT * FROM t"]:
                assert "only read" in refusal(address, query=query, format="table")
            assert "read-only transaction" in refusal(address, query="SELECT nextval('numbers')", format="table")
        assert database.execute("SELECT r, nextval('numbers') FROM sales").fetchall() == [(1, 1)]


def test_the_text_is_checked_where_the_driver_would_run_anything():
    for query in [*WRITES, "SELECT 1 DROP TABLE t", "SELECT * INTO u FROM t", "SELECT $$'$$; SET a = $$'$$"]:
        with pytest.raises(InputError, match="query may"):
            check_query(query, "mssql", "pyodbc")
    for query in ["SELECT ';', 'drop' AS \"update\" FROM t;", "(SELECT [into], created FROM t) -- then drop it"]:
        check_query(query, "mssql", "pyodbc")


@pytest.mark.parametrize(
    "address",
    [
        "jdbc:nosuch://nowhere/shop?password=sesame",
        "jdbc:nosuch:thin:me/sesame@nowhere",
        "nosuch:/me:sesame@nowhere/shop",
        "nosuch://me:open@sesame?x@nowhere/shop",
        "me:sesame@nowhere/shop",
        "dbname=shop password=sesame",
        "sqlite:///a.db;PWD=sesame",
    ],
)
@pytest.mark.parametrize("query", [None, "SELECT 1"])
def test_a_refused_address_leaves_no_password(tmp_path, address, query):
    import vatmine

    with pytest.raises(InputError) as caught:
        vatmine.mine(address, query=query, min_count=1, session=tmp_path / "run")
    assert "sesame" not in str(caught.value)
    assert not any(b"sesame" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
