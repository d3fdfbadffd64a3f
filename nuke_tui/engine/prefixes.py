"""Paying once for a prompt prefix that several agents send."""

import asyncio
from collections import Counter

from nuke_tui.agents.catalog import Model
from nuke_tui.agents.replies import Reply
from nuke_tui.domain.events.agents import CacheFoundCold
from nuke_tui.domain.events.run import Noted
from nuke_tui.store.log import EventLog

_SURELY_CACHEABLE_TOKENS = 5000
_MISSES_TO_BE_SURE = 6


class Prefix:
    """A cached prefix is usable only once the first reply to it has begun, so one agent leads and the rest wait."""

    def __init__(self, readers: int) -> None:
        self.readers = readers
        self._begun: dict[str, asyncio.Event] = {}

    async def lead_or_follow(self, model: Model) -> asyncio.Event | None:
        """The leader gets an event to set when its reply begins, or fails. A follower returns after that."""
        if model.name not in self._begun:
            self._begun[model.name] = asyncio.Event()
            return self._begun[model.name]
        await self._begun[model.name].wait()
        return None


class CacheWatch:
    """Learns from replies whether a model's provider really caches."""

    def __init__(self, log: EventLog) -> None:
        self._log = log
        self._misses: Counter[str] = Counter()
        self._proven: set[str] = set()

    def observe(self, model: Model, reply: Reply, followed: bool) -> None:
        if reply.cached_tokens:
            self._proven.add(model.name)
            model.cache = model.cache is not False
        elif followed and reply.input_tokens > _SURELY_CACHEABLE_TOKENS and model.name not in self._proven:
            self._misses[model.name] += 1
            if self._misses[model.name] == _MISSES_TO_BE_SURE:
                model.cache = model.cache_marks = False
                self._log.append(CacheFoundCold())
                self._log.append(
                    Noted(text=f"The prompt cache of {model.name} is not working, so the estimate has been raised.")
                )
