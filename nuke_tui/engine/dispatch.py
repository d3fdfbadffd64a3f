"""One model call: its turn, its budget, its retries and its record."""

import asyncio
import time
from dataclasses import dataclass, field
from typing import Any

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_after_attempt, wait_exponential_jitter

from nuke_tui.agents import wire
from nuke_tui.agents.catalog import Model
from nuke_tui.agents.gateway import ProviderError, gateway
from nuke_tui.agents.loop import AgentError, TooBigError
from nuke_tui.agents.replies import Message, Reply
from nuke_tui.domain.events.agents import CallDelayed, CallFinished
from nuke_tui.domain.text import one_line, tokens_in
from nuke_tui.domain.usage import Usage
from nuke_tui.engine.prefixes import CacheWatch, Prefix
from nuke_tui.engine.purse import Purse
from nuke_tui.engine.slots import Slots
from nuke_tui.repo.secrets import Masker
from nuke_tui.settings.schema import Settings
from nuke_tui.store.archive import Archive, Turn
from nuke_tui.store.log import EventLog

_ATTEMPTS = 4
_RATE_ATTEMPTS = 12
_LONGEST_WAIT = 900
_SEARCH_CHARACTERS = 150_000
"""What a provider's own web search may add to a request, and bill as input."""
_LIVE_CHARACTERS = 8000


class HaltedError(AgentError):
    """The run has stopped making calls."""


@dataclass
class Activity:
    """What an agent is doing at this moment. It is never stored."""

    doing: str = "queued"
    until: float = 0.0
    """When a wait ends, as a Unix time."""
    stream: str = ""
    """The end of the reply that is arriving."""


@dataclass
class Line:
    """All that one conversation's calls have in common."""

    agent: str
    role: str
    conversation: str
    model: Model
    tools: list[dict[str, Any]]
    priority: int
    share: float
    prefix: Prefix | None
    web_search: bool
    activity: Activity = field(default_factory=Activity)
    began: float | None = None
    """When its first call left the queue."""


@dataclass
class _Call:
    line: Line
    messages: list[Message]
    turn: int
    leading: asyncio.Event | None = None
    followed: bool = False
    params: dict[str, Any] = field(default_factory=dict)
    """As last sent. Other calls may have corrected the model's limits since."""

    def on_delta(self, text: str) -> None:
        activity = self.line.activity
        activity.doing, activity.stream = "writing", (activity.stream + text)[-_LIVE_CHARACTERS:]
        if self.leading:
            self.leading.set()


class Dispatcher:
    def __init__(self, log: EventLog, archive: Archive, settings: Settings, masker: Masker, watched: bool) -> None:
        self.slots = Slots(start=4, most=settings.jobs)
        self.halted: str | None = None
        """Why no further call is made. Those in flight are paid for, so they finish and are stored."""
        self._log = log
        self._archive = archive
        self._masker = masker
        self._watched = watched
        self._purse = Purse(log.state)
        self._cache = CacheWatch(log)
        self._backoff = wait_exponential_jitter(
            multiplier=settings.retry_wait, max=60, exp_base=3, jitter=settings.retry_wait
        )

    async def send(self, line: Line, messages: list[Message], turn: int) -> Reply:
        """The reply, which is on disk by the time that it is returned."""
        call = _Call(line, messages, turn)
        if turn == 0 and line.prefix and line.prefix.readers > 1 and line.model.cache:
            line.activity.doing = "waiting for the cache"
            call.leading = await line.prefix.lead_or_follow(line.model)
            call.followed = call.leading is None
        try:
            while True:
                try:
                    return await self._retrying(line, "rate", _RATE_ATTEMPTS)(self._in_a_slot, call)
                except ProviderError as error:
                    self._adapt_or_raise(call, error)
        finally:
            if call.leading:
                call.leading.set()

    async def _in_a_slot(self, call: _Call) -> Reply:
        # A rate limit sends a call back to the queue. After any other fault it keeps its slot while it waits,
        # so that a provider that is down meets a few agents and not all of them.
        async with self.slots.take(call.line.priority):
            call.line.began = call.line.began or time.monotonic()
            reply: Reply = await self._retrying(call.line, "passing", _ATTEMPTS)(self._attempt, call)
            return reply

    def _retrying(self, line: Line, kind: str, attempts: int) -> AsyncRetrying:
        def fault(state: RetryCallState) -> Any:
            return state.outcome and state.outcome.exception()

        def announce(state: RetryCallState) -> None:
            seconds, why = state.upcoming_sleep, "rate limited" if kind == "rate" else self._cause(fault(state))
            line.activity.doing, line.activity.until = why, time.time() + seconds
            self._log.append(CallDelayed(agent=line.agent, seconds=seconds, why=why))
            if kind == "rate":
                self.slots.hold(seconds)

        return AsyncRetrying(
            retry=retry_if_exception(
                lambda e: isinstance(e, ProviderError) and e.kind == kind and (e.retry_after or 0) <= _LONGEST_WAIT
            ),
            wait=lambda state: self._backoff(state) if fault(state).retry_after is None else fault(state).retry_after,
            stop=stop_after_attempt(1 if line.web_search else attempts),
            before_sleep=announce,
            reraise=True,
        )

    async def _attempt(self, call: _Call) -> Reply:
        line, model = call.line, call.line.model
        size = wire.size_of(call.messages, line.tools)
        if size > model.room:
            raise TooBigError(f"the request does not fit the window of {model.name} ({model.window:,} tokens)")
        async with self._purse.reserve(model, size + _SEARCH_CHARACTERS * line.web_search, line.share) as max_tokens:
            if self.halted:
                raise HaltedError(self.halted)
            header = f"{line.role} {line.conversation}"
            params = call.params = wire.request(model, header, call.messages, line.tools, 2 if line.prefix else 1)
            params |= {"max_tokens": max_tokens, "stream": self._watched or call.leading is not None}
            params |= {"web_search_options": {}} if line.web_search else {}
            line.activity.doing, line.activity.until, line.activity.stream = "thinking", 0.0, ""
            reply = await gateway().complete(params, model.timeout, call.on_delta)
            self.slots.grow()
            self._cache.observe(model, reply, call.followed)
            await self._record(call, reply, size)
        return reply

    async def _record(self, call: _Call, reply: Reply, size: int) -> None:
        line, prices = call.line, call.line.model.prices
        # A server that reports no usage must not be free in the budget's eyes.
        sent, received = (
            reply.input_tokens or tokens_in(size),
            reply.output_tokens or tokens_in(len(str(reply.message))),
        )
        usage = Usage(
            calls=1,
            input_tokens=sent,
            cached_tokens=reply.cached_tokens,
            output_tokens=received,
            cost_usd=prices.cost(sent, received, reply.cached_tokens, reply.written_tokens) if prices else None,
        )
        known = max((at for at, message in enumerate(call.messages, 1) if message["role"] == "assistant"), default=0)
        self._archive.put_turn(line.conversation, call.turn, Turn(call.messages[known:], reply.model_dump_json()))
        self._log.append(CallFinished(agent=line.agent, usage=usage))
        await self._log.flush()

    def _adapt_or_raise(self, call: _Call, error: ProviderError) -> None:
        """Return only after changing something that makes another attempt worthwhile."""
        line, model = call.line, call.line.model
        cause = f"{model.name}: {self._cause(error)}"
        if line.web_search:
            raise AgentError(cause)
        if error.kind == "overflow":
            narrow(model, wire.size_of(call.messages, line.tools), call.params["max_tokens"])
        elif error.kind == "no-tools" and "tools" in call.params:
            model.tools = False
        elif error.kind == "reply-limit" and call.params["max_tokens"] > 4096:
            model.max_tokens = min(model.max_tokens, max(4096, call.params["max_tokens"] // 2))
        elif error.kind == "fatal" or (error.retry_after or 0) > _LONGEST_WAIT:
            self.halted = self.halted or cause
            raise HaltedError(cause)
        else:
            raise AgentError(cause)

    def _cause(self, error: ProviderError) -> str:
        return one_line(self._masker.mask(str(error)), 300)


def narrow(model: Model, characters: int, reply_tokens: int) -> None:
    """A request of this size was too much for the model, whatever its window was said to be."""
    model.window = min(model.window, int(0.7 * (characters / 3 + reply_tokens)))
