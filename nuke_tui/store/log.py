"""A run's event log, and the state that it folds to."""

import asyncio
import sqlite3
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Any, Self
from uuid import uuid4

import aiosqlite
from pydantic import ValidationError

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.events import KINDS, Event, fold
from nuke_tui.domain.state import State
from nuke_tui.store.database import connect
from nuke_tui.store.folders import DATABASE as DATABASE
from nuke_tui.store.migrations import RUN


class StoreError(NukeError):
    """The run could not be read or saved, as on a full disk. What was saved before is whole."""


class EventLog:
    """Writes are queued in order and committed together, so the file always holds a prefix of what happened.

    Any process may append. `refresh` brings in what the others did.
    """

    def __init__(self, folder: Path, db: aiosqlite.Connection) -> None:
        self.folder = folder
        self.state = State()
        self.listeners: list[Callable[[Event], None]] = []
        self._db = db
        self._writer = uuid4().hex[:8]
        self._seen = 0
        self._queue: list[tuple[str, tuple[Any, ...]]] = []
        self._lock = asyncio.Lock()
        self._flushing: asyncio.Task[None] | None = None

    @classmethod
    async def open(cls, folder: Path, *, owner: bool = False, begun: bool = False) -> Self:
        """With `begun`, a log that holds no run is refused."""
        log = cls(folder, await connect(folder / DATABASE, RUN))
        try:
            if owner:
                await log.query("PRAGMA journal_mode = WAL")
                await log.query("PRAGMA synchronous = NORMAL")
            await log.refresh()
            if begun and not log.state.workflow:
                raise StoreError(f"{folder} is empty or damaged: its log has no beginning. Delete it, and start again.")
        except BaseException:
            await log._db.close()
            raise
        return log

    def append(self, event: Event) -> None:
        """The state changes at once, and the file soon after; `flush` waits for that."""
        at = time.time()
        self.write(
            "INSERT INTO events (at, writer, kind, data) VALUES (?, ?, ?, ?)",
            (at, self._writer, type(event).__name__, event.model_dump_json(exclude_defaults=True)),
        )
        self._take(at, event)

    def _take(self, at: float, event: Event) -> None:
        fold([(at, event)], self.state)
        for listener in list(self.listeners):
            listener(event)

    async def refresh(self) -> None:
        rows = await self.query(
            "SELECT seq, at, kind, data FROM events WHERE seq > ? AND writer != ? ORDER BY seq",
            (self._seen, self._writer),
        )
        for seq, at, kind, data in rows:
            if seq > self._seen:
                self._seen = seq
                try:
                    self._take(at, KINDS[kind].model_validate_json(data))
                except (KeyError, ValidationError) as error:
                    raise StoreError(
                        f"Cannot read event {seq} ({kind}) of {self.folder}: it is damaged, or from a newer nuke-tui."
                    ) from error

    async def follow(self) -> None:
        """Take in other processes' events as they are written, until cancelled."""
        from watchfiles import awatch

        # The time-out covers a commit that becomes visible only after its last write to the file.
        async for _ in awatch(
            self.folder,
            watch_filter=lambda _, path: Path(path).name.startswith(DATABASE),
            recursive=False,
            debounce=300,
            rust_timeout=1000,
            yield_on_timeout=True,
        ):
            await self.refresh()

    async def until(self, condition: Callable[[State], bool]) -> None:
        met = asyncio.Event()

        def check(_: Event) -> None:
            if condition(self.state):
                met.set()

        self.listeners.append(check)
        try:
            if not condition(self.state):
                await met.wait()
        finally:
            self.listeners.remove(check)

    def write(self, statement: str, values: tuple[Any, ...]) -> None:
        self._queue.append((statement, values))
        if self._flushing is None or self._flushing.done():
            self._flushing = asyncio.create_task(self._flush_quietly())

    async def query(self, statement: str, values: tuple[Any, ...] = ()) -> list[Any]:
        try:
            return list(await self._db.execute_fetchall(statement, values))
        except sqlite3.Error as error:
            raise StoreError(f"Cannot read {self.folder / DATABASE}: {error}") from error

    async def flush(self) -> None:
        # Shielded, because a transaction that is left half-way would block every later one.
        await asyncio.shield(self._commit())

    async def _flush_quietly(self) -> None:
        # The rows stay queued after a failure, so the next `flush` meets it again and reports it.
        with suppress(StoreError):
            while self._queue:
                await self.flush()

    async def _commit(self) -> None:
        async with self._lock:
            rows = self._queue[:]
            if not rows:
                return
            try:
                await self._db.execute("BEGIN IMMEDIATE")
                for statement, alike in groupby(rows, key=lambda row: row[0]):
                    await self._db.executemany(statement, [values for _, values in alike])
                await self._db.execute("COMMIT")
            except sqlite3.Error as error:
                with suppress(sqlite3.Error):
                    await self._db.rollback()
                raise StoreError(f"Cannot save the run in {self.folder}: {error}") from error
            del self._queue[: len(rows)]

    async def close(self) -> None:
        try:
            await self.flush()
            # Out of WAL mode the run is one file, which opens from a copy or a read-only folder.
            with suppress(sqlite3.Error):
                await self._db.execute("PRAGMA busy_timeout = 0")
                await self._db.execute("PRAGMA journal_mode = DELETE")
        finally:
            if self._flushing:
                await self._flushing
            await self._db.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
