"""One open run: driven by this process, watched while another drives it, or past."""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Self

from nuke_tui.domain.events import Event
from nuke_tui.domain.findings import Decision
from nuke_tui.domain.state import State
from nuke_tui.store import folders
from nuke_tui.store.archive import Archive
from nuke_tui.store.log import EventLog, StoreError

if TYPE_CHECKING:
    from nuke_tui.engine.run import Run
    from nuke_tui.wiring.launch import Launch

_LONGEST_SILENCE = 3600
_LULL_SECONDS = 3
"""Rewriting a large run's reports slows the keys, so it waits for a lull in the triage."""


class Session:
    def __init__(self, root: Path, log: EventLog, run: "Run | None" = None, launch: "Launch | None" = None) -> None:
        self.root = root
        self.log = log
        self.run = run
        """Set for as long as this process drives the run."""
        self.launch = launch
        self.elsewhere = False
        """Whether another process drives it."""
        self.listeners: list[Callable[[Event], None]] = []
        self._driving: asyncio.Task[object] | None = None
        self._tending: asyncio.Task[None] | None = None
        self._readable = asyncio.Event()
        self._unpublished, self._last_decision = False, 0.0
        self._closing: asyncio.Task[None] | None = None
        log.listeners.append(self._relay)

    @classmethod
    async def watch(cls, root: Path, folder: Path) -> Self:
        elsewhere = await asyncio.to_thread(folders.is_live, folder)
        session = cls(root, await EventLog.open(folder, begun=True))
        session.elsewhere = elsewhere
        return session

    @property
    def state(self) -> State:
        return self.log.state

    @property
    def folder(self) -> Path:
        return self.log.folder

    @property
    def live(self) -> bool:
        return self.state.outcome is None and (self.run is not None or self.elsewhere)

    @property
    def resumable(self) -> bool:
        return not (self.run or self.elsewhere or self.state.status.finished)

    @property
    def paused(self) -> bool:
        return self.run is not None and self.run.crew.calls.slots.paused

    @property
    def elapsed(self) -> float:
        quiet = max(0.0, time.time() - self.state.updated)
        # Another process may keep another clock, and a longer silence than any call's says that it does.
        return self.state.elapsed + (quiet if self.live and (self.run or quiet < _LONGEST_SILENCE) else 0)

    def _relay(self, event: Event) -> None:
        for listener in list(self.listeners):
            listener(event)

    async def attend(self) -> None:
        """Drive the run if it is ours, and from then on follow its folder, until `close`."""
        if self._closing:
            return
        self._tending = asyncio.current_task()
        if run := self.run:
            from nuke_tui.wiring.drive import drive

            self._driving = asyncio.create_task(drive(run))
            await asyncio.wait([self._driving])
            try:
                log = await EventLog.open(self.folder)
            finally:
                self._readable.set()
            # An outcome that could not be saved, as on a full disk, is still the truth.
            log.state.outcome = log.state.outcome or run.state.outcome
            log.listeners.append(self._relay)
            self.log, self.run = log, None
        following = asyncio.create_task(self.log.follow())
        try:
            while not (await asyncio.wait([following], timeout=1))[0]:
                unended = self.state.outcome is None
                self.elsewhere = unended and await asyncio.to_thread(folders.is_live, self.folder)
                if time.monotonic() - self._last_decision > _LULL_SECONDS:
                    await self._publish()
            following.result()
        finally:
            following.cancel()
            await asyncio.wait([following])

    async def open_log(self) -> EventLog:
        """The log, once it can be used: a run that has just ended is between two of them."""
        if self.run and self.state.outcome:
            await self._readable.wait()
            if self.run:
                raise StoreError(f"{self.folder} cannot be opened again.")
        return self.log

    async def archive(self) -> Archive:
        return Archive(await self.open_log())

    async def emit(self, event: Event) -> None:
        log = await self.open_log()
        log.append(event)
        await log.flush()

    async def decide(self, decisions: Mapping[str, Decision | None]) -> None:
        from nuke_tui.wiring.decisions import decide

        await decide(await self.open_log(), decisions)
        self._unpublished, self._last_decision = True, time.monotonic()

    async def _publish(self) -> None:
        if self._unpublished and not self.run:
            from nuke_tui.wiring.decisions import republish

            self._unpublished = False
            try:
                await republish(self.log)
            except asyncio.CancelledError:
                self._unpublished = True
                raise

    async def close(self) -> None:
        """Interrupt the run if it is ours, resumably, and let go of the folder."""
        self._closing = self._closing or asyncio.create_task(self._close())
        await asyncio.shield(self._closing)

    async def _close(self) -> None:
        for task in (self._tending, self._driving):
            if task:
                task.cancel()
                await asyncio.wait([task])
        # A decision that could not be saved was reported when it was made.
        with suppress(StoreError, OSError):
            if self.run:
                await self.run.cleanup.aclose()
            else:
                async with self.log:
                    await self._publish()
