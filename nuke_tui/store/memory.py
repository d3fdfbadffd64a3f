"""`.nuke/memory.db`: readings, findings and decisions that outlive their run."""

import sqlite3
from collections.abc import AsyncIterator, Iterable, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Generic, TypeVar

import aiosqlite
from pydantic import BaseModel, ValidationError

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.memory import Dismissal, Entry, PastReading, Settlement
from nuke_tui.store.database import Migrations, connect

T = TypeVar("T", bound=BaseModel)
MEMORY = "memory.db"
MIGRATIONS: Migrations = (
    tuple(
        f"CREATE TABLE {table} (key TEXT PRIMARY KEY, data TEXT NOT NULL)"
        for table in ("readings", "settlements", "entries", "dismissals")
    ),
)


class Shelf(Generic[T]):
    def __init__(self, db: aiosqlite.Connection, table: str, kind: type[T]) -> None:
        self._db = db
        self._table = table
        self._kind = kind

    async def all(self) -> dict[str, T]:
        rows = await self._db.execute_fetchall(f"SELECT key, data FROM {self._table} ORDER BY rowid")
        return {key: self._kind.model_validate_json(data) for key, data in rows}

    async def put(self, values: Mapping[str, T]) -> None:
        rows = ((key, value.model_dump_json(exclude_defaults=True)) for key, value in values.items())
        await self._db.executemany(f"INSERT OR REPLACE INTO {self._table} VALUES (?, ?)", rows)

    async def drop(self, keys: Iterable[str]) -> None:
        await self._db.executemany(f"DELETE FROM {self._table} WHERE key = ?", [(key,) for key in keys])


class Memory:
    def __init__(self, db: aiosqlite.Connection) -> None:
        self.readings = Shelf(db, "readings", PastReading)
        self.settlements = Shelf(db, "settlements", Settlement)
        self.entries = Shelf(db, "entries", Entry)
        self.dismissals = Shelf(db, "dismissals", Dismissal)


@asynccontextmanager
async def open_memory(path: Path, *, writing: bool = False) -> AsyncIterator[Memory]:
    """One transaction. A reading must never be seen without the findings that it led to."""
    db = await connect(path, MIGRATIONS)
    try:
        await db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
        yield Memory(db)
        await db.execute("COMMIT")
    except (sqlite3.Error, ValidationError) as error:
        raise NukeError(f"Cannot use {path}: {str(error).splitlines()[0]}") from error
    finally:
        await db.close()
