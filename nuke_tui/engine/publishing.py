"""Keeping a run's readable files in step with its state."""

import asyncio
import json
import time
from collections.abc import Callable
from pathlib import Path

from nuke_tui.domain.state import State
from nuke_tui.domain.summary import summary
from nuke_tui.settings.writing import write_atomically
from nuke_tui.store.folders import HOME, SUMMARY
from nuke_tui.store.log import EventLog

Files = Callable[[State], dict[str, str]]
"""A workflow's readable files, by name."""
_SHORTEST_PAUSE = 1.0
_MOST_FINDINGS = 1000
"""Writing out a larger ledger would slow the screen, so until the run ends only its summary is kept current."""


def _write(folder: Path, state: State, files: Files) -> None:
    texts = {SUMMARY: json.dumps(summary(state, f"{HOME}/{folder.name}"))} | files(state)
    for name, text in texts.items():
        write_atomically(folder / name, text)


async def publish(log: EventLog, files: Files) -> None:
    writing = asyncio.ensure_future(asyncio.to_thread(_write, log.folder, log.state.snapshot(), files))
    try:
        await asyncio.shield(writing)
    finally:
        # A thread cannot be cancelled, and left alone it could overwrite newer files with older ones.
        await asyncio.wait([writing])


async def keep_published(log: EventLog, files: Files) -> None:
    """Until cancelled, using at most a twentieth of the time."""
    published = log.state.updated
    while True:
        await log.until(lambda state, seen=published: state.updated != seen)  # type: ignore[misc]
        published, began = log.state.updated, time.monotonic()
        await publish(log, files if len(log.state.findings) <= _MOST_FINDINGS else lambda _: {})
        await asyncio.sleep(max(_SHORTEST_PAUSE, 19 * (time.monotonic() - began)))
