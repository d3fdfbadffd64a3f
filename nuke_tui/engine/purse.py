"""Keeping a run inside its budget."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager

from nuke_tui.agents.catalog import Model
from nuke_tui.agents.loop import AgentError
from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.events import Event
from nuke_tui.domain.events.run import LimitsChanged
from nuke_tui.domain.usage import Budget
from nuke_tui.store.log import EventLog

READING_SHARE = 0.8
"""Finding may take this much of the budget. The rest is held back for judging and the report."""
_SHORTEST_USEFUL_REPLY = 2000


class OverBudgetError(AgentError):
    pass


def check_budget(budget: Budget | None, models: Iterable[Model]) -> None:
    for model in models:
        if budget and budget.unit == "usd" and model.prices is None:
            raise NukeError(
                f"The price of {model.name} is unknown, so a budget of {budget} cannot be kept. "
                "Give it in tokens, as --budget 500k or --budget 3M, or set the model's `prices`."
            )


class Purse:
    """A call starts only when the most that it could cost is left, beside that of the calls in flight."""

    def __init__(self, log: EventLog) -> None:
        self._state = log.state
        self._in_flight: list[float] = []
        self._settled = asyncio.Event()
        log.listeners.append(self._notice)

    def _notice(self, event: Event) -> None:
        if isinstance(event, LimitsChanged):
            self._settled.set()

    @asynccontextmanager
    async def reserve(self, model: Model, characters: int, share: float) -> AsyncIterator[int]:
        """Gives the reply's token limit, which is lowered when only a shorter reply can be paid for."""
        while (allowed := self._allow(model, characters, share)) is None:
            self._settled.clear()
            await self._settled.wait()
        reply_tokens, most = allowed
        self._in_flight.append(most)
        try:
            yield reply_tokens
        finally:
            self._in_flight.remove(most)
            self._settled.set()

    def _allow(self, model: Model, characters: int, share: float) -> tuple[int, float] | None:
        budget = self._state.budget
        if budget is None:
            return model.reply_tokens, 0.0
        asking, each_token = characters / 3, 1.0
        if budget.unit == "usd" and (prices := model.prices_at(asking)):
            asking, each_token = prices.cost(asking, 0, written=asking), prices.cost(0, 1)
        left = budget.limit * share - self._state.usage.spent(budget.unit) - sum(self._in_flight) - asking
        reply_tokens = min(model.reply_tokens, int(left / max(each_token, 1e-12)))
        if reply_tokens < model.reply_tokens and self._in_flight:
            return None
        if reply_tokens < min(_SHORTEST_USEFUL_REPLY, model.reply_tokens):
            raise OverBudgetError(f"the budget of {budget} was reached")
        return reply_tokens, asking + reply_tokens * each_token
