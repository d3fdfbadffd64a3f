"""The bulky part of a run, kept beside its events and read on demand: frozen files, step results and calls."""

import asyncio
import json
import zlib
from typing import Any, NamedTuple

from nuke_tui.domain.text import digest
from nuke_tui.store.log import EventLog, StoreError

Message = dict[str, Any]
_PUT_BLOB = "INSERT OR IGNORE INTO blobs VALUES (?, ?)"


class Turn(NamedTuple):
    sent: list[Message]
    """The messages that this turn added to its conversation."""
    reply: str


def _packed(text: str) -> bytes:
    return zlib.compress(text.encode(errors="replace"), 1)


def _unpacked(data: bytes) -> str:
    try:
        return zlib.decompress(data).decode()
    except (zlib.error, TypeError) as error:
        raise StoreError(f"A text in the run's database is damaged ({error}). Start a new run.") from error


class Archive:
    def __init__(self, log: EventLog) -> None:
        self._log = log
        self._stored: set[str] = set()

    async def put_files(self, texts: dict[str, str]) -> None:
        blobs = await asyncio.to_thread(lambda: {path: (digest(text), _packed(text)) for path, text in texts.items()})
        for blob in blobs.values():
            self._log.write(_PUT_BLOB, blob)
        for path, (name, _) in blobs.items():
            self._log.write("INSERT OR REPLACE INTO files VALUES (?, ?)", (path, name))

    async def files(self) -> dict[str, str]:
        rows = await self._log.query("SELECT path, data FROM files JOIN blobs USING (hash)")
        return await asyncio.to_thread(lambda: {path: _unpacked(data) for path, data in rows})

    async def file(self, path: str) -> str | None:
        rows = await self._log.query("SELECT data FROM files JOIN blobs USING (hash) WHERE path = ?", (path,))
        return _unpacked(rows[0][0]) if rows else None

    def put_step(self, key: str, result: str) -> None:
        self._log.write("INSERT OR REPLACE INTO steps VALUES (?, ?)", (key, result))

    async def steps(self) -> dict[str, str]:
        return dict(await self._log.query("SELECT key, result FROM steps"))

    def put_turn(self, conversation: str, number: int, turn: Turn) -> None:
        """Messages are stored by hash, so a pack that many seats read is kept once."""
        names = []
        for message in turn.sent:
            text = json.dumps(message)
            names.append(digest(text))
            if names[-1] not in self._stored:
                self._stored.add(names[-1])
                self._log.write(_PUT_BLOB, (names[-1], _packed(text)))
        row = conversation, number, json.dumps(names), turn.reply
        self._log.write("INSERT OR REPLACE INTO calls VALUES (?, ?, ?, ?)", row)

    async def replies(self, conversation: str) -> list[str]:
        rows = await self._log.query("SELECT reply FROM calls WHERE conversation = ? ORDER BY turn", (conversation,))
        return [reply for (reply,) in rows]

    async def transcript(self, conversation: str) -> list[Turn]:
        query = self._log.query
        turns = []
        for sent, reply in await query(
            "SELECT sent, reply FROM calls WHERE conversation = ? ORDER BY turn", (conversation,)
        ):
            rows = await query("SELECT data FROM json_each(?) JOIN blobs ON hash = value ORDER BY key", (sent,))
            turns.append(Turn([json.loads(_unpacked(data)) for (data,) in rows], reply))
        return turns
