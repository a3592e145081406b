"""Queries, on SQLite and on a PostgreSQL server that the test starts in a folder of its own."""

import glob
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from reading import read, refusal
from support import command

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
