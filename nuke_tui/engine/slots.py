"""How many calls are in flight, and whose turn is next."""

import asyncio
import heapq
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from itertools import count


class Slots:
    """Doubles with each round of successes until the provider first objects, and from then on grows by one."""

    def __init__(self, start: int, most: int) -> None:
        self.limit = float(min(start, most))
        self.paused = False
        self.held_until = 0.0
        self._most = most
        self._busy = 0
        self._objected = False
        self._arrivals = count()
        self._queue: list[tuple[int, int, asyncio.Future[None]]] = []

    @asynccontextmanager
    async def take(self, priority: int) -> AsyncIterator[None]:
        """The lowest number goes first."""
        turn: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        heapq.heappush(self._queue, (priority, next(self._arrivals), turn))
        self._admit()
        try:
            await turn
            yield
        finally:
            self._busy -= not turn.cancelled()
            # Soon, not now: the next turn of this conversation gets the chance to queue first.
            asyncio.get_running_loop().call_soon(self._admit)

    def _admit(self) -> None:
        while self._queue and self._busy < int(self.limit) and not self.paused and not self.held_until:
            turn = heapq.heappop(self._queue)[2]
            if not turn.done():
                self._busy += 1
                turn.set_result(None)

    def grow(self) -> None:
        self.limit = min(self._most, self.limit + (1 / self.limit if self._objected else 1))

    def cap(self, most: int) -> None:
        """Never grow past `most`, whatever the settings allow."""
        self._most = min(self._most, most)
        self.limit = min(self.limit, self._most)

    def hold(self, seconds: float) -> None:
        """Start nothing for a while. Calls that are refused together halve the limit once."""
        if not self.held_until:
            self.limit = max(1.0, min(self.limit, self._busy + 1) / 2)
        self._objected = True
        until = self.held_until = max(self.held_until, time.time() + seconds)
        asyncio.get_running_loop().call_later(until - time.time(), self._release, until)

    def _release(self, until: float) -> None:
        if self.held_until == until:
            self.held_until = 0.0
            self._admit()

    def pause(self, paused: bool) -> None:
        """Calls in flight finish; no new one starts."""
        self.paused = paused
        self._admit()
