"""A run's agents: each is asked once, however often the run is resumed."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from pydantic import BaseModel

from nuke_tui.agents.catalog import Model, check_keys, resolve_model
from nuke_tui.agents.loop import MAX_STEPS, AgentError, BadRepliesError, Conversation, Report, offers
from nuke_tui.agents.replies import Message, Reply, calls_in
from nuke_tui.agents.tools import Tool
from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.events.agents import AgentEnded, AgentStarted
from nuke_tui.domain.modes import Tier
from nuke_tui.domain.text import one_line
from nuke_tui.engine.dispatch import Activity, Dispatcher, HaltedError, Line
from nuke_tui.engine.prefixes import Prefix
from nuke_tui.engine.steps import Steps
from nuke_tui.engine.streak import Streak
from nuke_tui.settings.schema import Settings
from nuke_tui.store.archive import Archive
from nuke_tui.store.log import EventLog

T = TypeVar("T", bound=BaseModel)
_LAST = 1_000_000


@dataclass(kw_only=True)
class Job(Generic[T]):
    role: str
    id: str
    """Unique in the run, and the same when the run is resumed."""
    model: Tier | str
    system: str
    material: str = ""
    """What is to be read. With a `prefix`, several agents send the same `system` and `material`."""
    task: str
    report: Callable[[], Report[T]]
    tools: Sequence[Tool] = ()
    seat: str = ""
    round: int = 0
    priority: int = 0
    share: float = 1.0
    """How much of the budget may be gone once its calls are paid for."""
    prefix: Prefix | None = None
    max_steps: int = MAX_STEPS
    web_search: bool = False

    @property
    def opening(self) -> list[Message]:
        texts = ("system", self.system), ("user", self.material), ("user", self.task)
        return [{"role": role, "content": text} for role, text in texts if text]


class Crew:
    def __init__(self, log: EventLog, archive: Archive, steps: Steps, settings: Settings, calls: Dispatcher) -> None:
        self.calls = calls
        self.live: dict[str, Activity] = {}
        """What each running agent is doing."""
        self._log = log
        self._archive = archive
        self._steps = steps
        self._settings = settings
        self._models: dict[str, Model] = {}
        self._running: dict[str, asyncio.Task[BaseModel]] = {}
        self._restarting: set[str] = set()
        self._streak = Streak()

    def model(self, choice: Tier | str) -> Model:
        name = self._settings.model_name(choice) if isinstance(choice, Tier) else choice
        if name is None:
            raise NukeError("No model is set. Name one with --model, or set NUKE_MODEL.")
        if name not in self._models:
            check_keys(self._settings, [name])
            self._models[name] = resolve_model(self._settings, name)
        return self._models[name]

    def reported(self, agent: str, kind: type[T]) -> T | None:
        return self._steps.get(f"agent {agent}", kind)

    async def ask(self, job: Job[T]) -> T:
        """The agent's report, or an `AgentError`."""
        while (result := self.reported(job.id, job.report().kind)) is None:
            if self.calls.halted:
                raise HaltedError(self.calls.halted)
            await self._try(job)
        return result

    def stop(self, agent: str, *, restart: bool = False) -> None:
        """End a running agent as failed, or start its conversation afresh."""
        if agent in self._running:
            self._restarting |= {agent} if restart else set()
            self._running[agent].cancel()

    def mark_split(self, agent: str) -> None:
        """Its work has been handed to smaller agents, so its failure is none."""
        self._log.append(AgentEnded(id=agent, status="split", result="too large: split"))

    def was_split(self, agent: str) -> bool:
        return agent in self._log.state.agents and self._log.state.agents[agent].status == "split"

    async def _try(self, job: Job[T]) -> None:
        report = job.report()
        line = self._start(job, report)
        self.live[job.id] = line.activity
        task = asyncio.create_task(self._converse(job, line, report))
        self._running[job.id] = task
        try:
            result = await task
        except asyncio.CancelledError:
            if (asking := asyncio.current_task()) and asking.cancelling():
                raise
            restart = job.id in self._restarting
            self._log.append(AgentEnded(id=job.id, status="failed", result="stopped by a person", spoiled=restart))
            if not restart:
                raise AgentError("a person stopped it") from None
        except AgentError as error:
            spoiled = isinstance(error, BadRepliesError)
            self._log.append(AgentEnded(id=job.id, status="failed", result=one_line(str(error), 400), spoiled=spoiled))
            if not job.web_search:
                why = self._streak.add(error, job.material or job.task, line.began or 0)
                self.calls.halted = self.calls.halted or why
            raise
        else:
            self._streak.end()
            self._log.append(AgentEnded(id=job.id, status="done", result=report.describe(result)))
            self._steps.put(f"agent {job.id}", result)
        finally:
            del self._running[job.id], self.live[job.id]
            self._restarting.discard(job.id)

    def _start(self, job: Job[T], report: Report[T]) -> Line:
        model, earlier = self.model(job.model), self._log.state.agents.get(job.id)
        # One model's stored replies cannot be continued by another.
        attempt = earlier.attempt + (earlier.spoiled or earlier.model != model.name) if earlier else 1
        seat = job.seat or job.id
        self._log.append(
            AgentStarted(id=job.id, role=job.role, seat=seat, round=job.round, model=model.name, attempt=attempt)
        )
        conversation, tools = self._log.state.agents[job.id].conversation, offers(job.tools, report)
        # What went wrong before may go wrong again, and must not stop the run ahead of the work that is untried.
        priority = job.priority + (_LAST if earlier and earlier.spoiled else 0)
        return Line(job.id, job.role, conversation, model, tools, priority, job.share, job.prefix, job.web_search)

    async def _converse(self, job: Job[T], line: Line, report: Report[T]) -> T:
        stored = await self._archive.replies(line.conversation)
        turn = 0

        async def call(messages: list[Message]) -> Reply:
            nonlocal turn
            replayed = turn < len(stored)
            reply = Reply.model_validate_json(stored[turn]) if replayed else await self.calls.send(line, messages, turn)
            turn += 1
            for first in calls_in(reply, [tool.name for tool in job.tools])[:1]:
                subject = next((value for value in (first.arguments or {}).values() if isinstance(value, str)), "")
                line.activity.doing = one_line(f"{first.name} {subject}", 60)
            return reply

        return await Conversation(job.opening, job.tools, report).run(call, job.max_steps)
