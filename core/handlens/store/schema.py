"""The store's tables: their columns, and which refer to which."""

import sqlite3
from contextlib import closing
from functools import cache
from pathlib import Path

FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"HLns")
PART_TABLES = ("instruments", "readings", "panels", "calibrations")
# In the order in which they depend on each other. The parts travel with the records that use them.
RECORD_TABLES = ("scans", "wavelength_checks", "answers", "edits")
SEALED_TABLES = (*PART_TABLES, *RECORD_TABLES, "store", "state", "waiting")
PARTS = {
    "instrument": "instruments",
    "sample": "readings",
    "dark": "readings",
    "white": "readings",
    "panel": "panels",
    "calibration": "calibrations",
}
# By table, each column that names a row of another.
PARENTS = {"scans": PARTS, "wavelength_checks": PARTS, "answers": {"scan": "scans"}, "edits": {"scan": "scans"}}


def change_layout(connection: sqlite3.Connection, version: int) -> None:
    """Turn the tables of the format before this one into its own."""
    # One statement at a time, because executescript would end the transaction.
    for statement in Path(__file__).with_name(f"format_{version}.sql").read_text("utf-8").split(";\n"):
        connection.execute(statement)
    if version == 2:
        for table in (*SEALED_TABLES, *(f"spare_{part}" for part in PART_TABLES)):
            connection.execute(f"ALTER TABLE {table} ADD COLUMN seal INTEGER")
    connection.execute(f"PRAGMA user_version = {version}")


@cache
def columns(version: int = FORMAT_VERSION) -> dict[str, dict[str, str]]:
    """The type of each column of each table in a format. Records travel between stores with those of format 1."""
    with closing(sqlite3.connect(":memory:")) as connection:
        for step in range(1, version + 1):
            change_layout(connection, step)
        return columns_in(connection)


def columns_in(connection: sqlite3.Connection) -> dict[str, dict[str, str]]:
    tables = connection.execute("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'")
    described = "SELECT name, type FROM pragma_table_info(?)"
    return {table: dict(connection.execute(described, [table]).fetchall()) for (table,) in tables.fetchall()}
