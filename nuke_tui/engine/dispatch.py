"""One model call: its turn, its budget, its retries and its record."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception, stop_after_attempt, wait_exponential_jitter

from nuke_tui.agents import wire
from nuke_tui.agents.catalog import Model
from nuke_tui.agents.corrections import Sent, correct
from nuke_tui.agents.faults import ProviderError
from nuke_tui.agents.gateway import gateway
from nuke_tui.agents.loop import AgentError, BadRepliesError, TooBigError
from nuke_tui.agents.replies import Message, Reply, calls_in
from nuke_tui.domain.events.agents import CallDelayed, CallFinished
from nuke_tui.domain.events.run import Noted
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
    stale: int = 0
    """How many of its messages, from the first, go without their thinking."""


@dataclass
class _Call:
    line: Line
    messages: list[Message]
    turn: int
    leading: asyncio.Event | None = None
    followed: bool = False
    sent: Sent = field(default_factory=lambda: Sent({}, 0, 0))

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
        self.programs: dict[str, Callable[[dict[str, Any], float, Callable[[str], None]], Awaitable[Reply]]] = {}
        """By a model's name, what answers in LiteLLM's place: an agent's command-line program."""
        self._log = log
        self._archive = archive
        self._masker = masker
        self._watched = watched
        self._last_reply = 0.0
        self._purse = Purse(log)
        # Ollama queues what it cannot serve at once, and time in its queue would count against the time limit.
        self._ollama = Slots(start=1, most=1 if settings.jobs == Settings().jobs else settings.jobs)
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
        line = call.line
        line.activity.doing, line.activity.until = "queued", 0.0
        async with (
            self._ollama.take(line.priority) if line.model.ollama else nullcontext(),
            self.slots.take(line.priority),
        ):
            line.began = line.began or time.monotonic()
            reply: Reply = await self._retrying(line, "passing", _ATTEMPTS)(self._attempt, call)
            if not reply.cut_off and calls_in(reply, []):
                (self._ollama if line.model.ollama else self.slots).grow()
            return reply

    def _retrying(self, line: Line, kind: str, attempts: int) -> AsyncRetrying:
        def fault(state: RetryCallState) -> Any:
            return state.outcome and state.outcome.exception()

        def may_pass(error: BaseException) -> bool:
            fits = isinstance(error, ProviderError) and error.kind == kind and (error.retry_after or 0) <= _LONGEST_WAIT
            return fits and not self.halted

        def announce(state: RetryCallState) -> None:
            seconds, why = state.upcoming_sleep, "rate limited" if kind == "rate" else self._cause(fault(state))
            line.activity.doing, line.activity.until = why, time.time() + seconds
            self._log.append(CallDelayed(agent=line.agent, seconds=seconds, why=why))
            if kind == "rate":
                self.slots.hold(seconds)

        return AsyncRetrying(
            retry=retry_if_exception(may_pass),
            wait=lambda state: self._backoff(state) if fault(state).retry_after is None else fault(state).retry_after,
            stop=stop_after_attempt(1 if line.web_search else attempts),
            before_sleep=announce,
            reraise=True,
        )

    async def _attempt(self, call: _Call) -> Reply:
        line, model = call.line, call.line.model
        messages = wire.fitted(wire.without_thinking(call.messages, line.stale), line.tools, model.room)
        size = wire.size_of(messages, line.tools)
        if size > model.room:
            raise TooBigError(f"the request does not fit the window of {model.name} ({model.window:,} tokens)")
        async with self._purse.reserve(model, size + _SEARCH_CHARACTERS * line.web_search, line.share) as max_tokens:
            if self.halted:
                raise HaltedError(self.halted)
            header = f"{line.role} {line.conversation}"
            params = wire.request(model, header, messages, line.tools, 2 if line.prefix else 1, line.web_search)
            params |= {model.limit_name: max_tokens, "stream": self._watched or call.leading is not None}
            call.sent = Sent(params, size, max_tokens, model.responses, model.cache_marks)
            line.activity.doing, line.activity.until, line.activity.stream = "thinking", 0.0, ""
            reply = await (self.programs.get(model.name) or gateway().complete)(params, model.timeout, call.on_delta)
            self._last_reply = time.monotonic()
            if wire.was_cut(model, messages, reply.input_tokens):
                reply = reply.model_copy(update={"prompt_cut": True})
                model.narrow(reply.input_tokens * 4 / 3)
            self._cache.observe(model, reply, call.followed)
            await self._record(call, reply)
        return reply

    async def _record(self, call: _Call, reply: Reply) -> None:
        line = call.line
        # A server that reports no usage must not be free in the budget's eyes.
        sent, received = (
            reply.input_tokens or tokens_in(call.sent.size),
            reply.output_tokens or tokens_in(len(str(reply.message))),
        )
        prices = line.model.prices_at(sent)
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
        if error.kind == "stale-thinking" and line.stale < len(call.messages):
            line.stale = len(call.messages)
            return
        if line.web_search:
            raise AgentError(cause)
        if correct(model, error.kind, call.sent):
            if "reasoning_effort" in call.sent.params.keys() - model.params.keys():
                self._log.append(Noted(text=f"{model.name} refused the reasoning effort, and uses its own default."))
            return
        shut_out = error.kind == "rate" and self._last_reply < (line.began or 0)
        if error.kind in ("fatal", "not-found") or shut_out or (error.retry_after or 0) > _LONGEST_WAIT:
            self.halted = self.halted or cause
            raise HaltedError(cause)
        raise (BadRepliesError if error.kind == "refused" else AgentError)(cause)

    def _cause(self, error: ProviderError) -> str:
        return one_line(self._masker.mask(str(error)), 300)
