"""Opening a SQLite file at the current format."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path

import aiosqlite

from nuke_tui.domain.errors import NukeError

Migrations = Sequence[Sequence[str]]
"""Lists of statements. `user_version` counts those applied; a released one is never edited."""


async def connect(path: Path, migrations: Migrations) -> aiosqlite.Connection:
    """The connection is in autocommit mode: a caller that writes more than a row begins its own transaction."""
    if path.is_symlink():
        raise NukeError(f"{path} is a link, and is not followed.")
    try:
        db = await aiosqlite.connect(path, isolation_level=None, timeout=30)
        try:
            await _migrate(db, path, migrations)
        except BaseException:
            await db.close()
            raise
    except sqlite3.Error as error:
        raise NukeError(f"Cannot open {path}: {error}") from error
    return db


async def _migrate(db: aiosqlite.Connection, path: Path, migrations: Migrations) -> None:
    await db.execute("PRAGMA trusted_schema = OFF")
    if await _version(db) == len(migrations):
        return
    await db.execute("BEGIN IMMEDIATE")
    # Read again under the lock: another process may have migrated the file meanwhile.
    version = await _version(db)
    if version > len(migrations):
        raise NukeError(f"{path} was written by a newer nuke-tui (format {version}). Upgrade to open it.")
    for statements in migrations[version:]:
        for statement in statements:
            await db.execute(statement)
    await db.execute(f"PRAGMA user_version = {len(migrations)}")
    await db.execute("COMMIT")


async def _version(db: aiosqlite.Connection) -> int:
    [(version,)] = await db.execute_fetchall("PRAGMA user_version")
    return int(version)
