"""A database of either kind as one file: SQLite's own, or for Postgres plain SQL that any client can run."""

import gzip
import re
import sqlite3
import subprocess
from contextlib import closing

import psycopg

SQLITE, POSTGRES = "twin.db.gz", "twin.sql.gz"
# Comments, psql's own commands, and settings that only some versions of Postgres know.
_PARTICULAR = re.compile(r"^(--|\\|SET ).*\n", re.MULTILINE)


def dump_sqlite(file):
    copy = file.with_suffix(".copy")
    with closing(sqlite3.connect(file)) as database:
        database.execute("VACUUM INTO ?", [str(copy)])
    return copy.read_bytes()


def dump_postgres(postgres, url):
    pg_dump = (postgres.binaries / "initdb").resolve().with_name("pg_dump")  # only the server may be linked onto PATH
    command = [pg_dump, "--rows-per-insert=500", "--no-owner", "--no-privileges", url]
    return _PARTICULAR.sub("", subprocess.check_output(command, text=True)).encode()


def restore_sqlite(frozen, file):
    file.write_bytes(gzip.decompress(frozen.read_bytes()))
    return f"sqlite:///{file}"


def restore_postgres(frozen, url):
    with psycopg.connect(url) as connection:
        connection.execute(gzip.decompress(frozen.read_bytes()))
    return url


def rows(url, query):
    file = url.removeprefix("sqlite:///")
    with closing(psycopg.connect(url) if file == url else sqlite3.connect(file)) as connection:
        return connection.execute(query).fetchall()
