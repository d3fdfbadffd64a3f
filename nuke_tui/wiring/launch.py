"""Starting a new run, or taking up an old one."""

import asyncio
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nuke_tui.agents.catalog import check_keys
from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.events.run import LimitsChanged, Planned, RunResumed, RunStarted
from nuke_tui.domain.plan import Plan
from nuke_tui.domain.questions import Answer
from nuke_tui.domain.record import Record
from nuke_tui.domain.state import State
from nuke_tui.domain.text import some
from nuke_tui.domain.usage import Budget
from nuke_tui.engine.preflight import Prepared, models_for
from nuke_tui.engine.purse import check_budget
from nuke_tui.engine.questions import Questions, person
from nuke_tui.engine.run import Run
from nuke_tui.engine.survey import PLAN_QUESTION, plan_question
from nuke_tui.repo.git import is_committed
from nuke_tui.settings.files import load_settings
from nuke_tui.settings.schema import Settings
from nuke_tui.store import folders
from nuke_tui.store.archive import Archive
from nuke_tui.store.log import EventLog
from nuke_tui.wiring.origin import check_origin, claim
from nuke_tui.workflows import workflow


@dataclass(frozen=True, kw_only=True)
class Invocation:
    root: Path
    flags: dict[str, Any] = field(default_factory=dict)
    """Settings from the command line."""
    yes: bool = False


@dataclass(frozen=True, kw_only=True)
class Launch(Invocation):
    workflow: str
    request: Record

    def prepare(self) -> Prepared:
        """The plan. Blocking; it writes nothing."""
        folders.home(self.root)
        return workflow(self.workflow).prepare(self.root, self.request, load_settings(self.flags))

    async def open(self, prepared: Prepared, *, attended: bool, approved: bool = False) -> Run:
        """Create the run, for `drive`. `approved` says that a person has just seen the plan and agreed."""
        settings, plan = load_settings(self.flags), prepared.plan
        _check_models(settings, plan, plan.budget)
        title = plan.scope if self.workflow == "audit" else f"{self.workflow} {plan.scope}"
        run = await _own(self, folders.new_run_folder(self.root, title), attended, lambda _: settings)
        request = self.request.model_dump(mode="json")
        run.emit(
            RunStarted(name=run.folder.name, workflow=self.workflow, request=request, options=settings.run_options())
        )
        run.emit(Planned(plan=plan))
        claim(run.state)
        run.prepared = prepared
        if approved and plan.confirm:
            run.questions.post(plan_question(run))
            run.questions.answer(PLAN_QUESTION, Answer(yes=True, by=person()))
        return run


@dataclass(frozen=True, kw_only=True)
class Resumption(Invocation):
    folder: Path
    rounds: int | None = None
    trust: bool = False
    answers: dict[str, bool] = field(default_factory=dict)
    """By the question's id."""

    async def open(self, *, attended: bool) -> Run:
        """Take the run, for `drive`."""
        # Its settings say where the source and the keys are sent.
        if await asyncio.to_thread(is_committed, self.root, self.folder / folders.DATABASE):
            raise NukeError(f"{self.folder.name} is committed to the repository, so it can be shown but not resumed.")
        run = await _own(self, self.folder, attended, self._settings)
        state, settings = run.state, run.settings
        if self.trust:
            claim(state)
        run.emit(RunResumed(options=settings.run_options()))
        if self.flags.get("budget") or self.rounds:
            budget = settings.budget if self.flags.get("budget") else None
            run.emit(LimitsChanged(by=person(), budget=budget, round_cap=self.rounds))
        for question in state.waiting:
            if question.id in self.answers:
                run.questions.answer(question.key, Answer(yes=self.answers[question.id], by=person()))
        return run

    def _settings(self, state: State) -> Settings:
        """The run's settings, once it is clear that it can go on with them."""
        if not state.workflow:
            raise NukeError(f"{self.folder.name} was stopped before it began, and spent nothing. Start it again.")
        if not self.trust:
            check_origin(state, load_settings(self.flags).api_base)
        settings = load_settings(self.flags, state.options)
        if state.outcome and state.workflow == "audit" and not state.plan.models and self.flags.get("model"):
            raise NukeError(f"{state.name} was planned without a model. Start a new audit with --model.")
        if "api_base" not in state.options and state.plan.models and not settings.api_base:
            # Without it, the source would go to the provider's own host.
            raise NukeError(
                f"The address of {state.name}'s model was not stored, as it may hold a password. Give --api-base again."
            )
        waiting = [question.id for question in state.waiting]
        if unknown := self.answers.keys() - waiting:
            raise NukeError(
                f"{some(sorted(unknown))} is not waiting for an answer. Waiting: {some(waiting) or 'none'}."
            )
        budget = settings.budget if self.flags.get("budget") else state.budget
        _check_models(settings, state.plan, budget)
        if budget and budget.unit == "usd" and state.usage.cost_usd is None:
            raise NukeError(f"What {state.name} has cost so far is unknown. Give the budget in tokens, as --budget 3M.")
        return settings


def _check_models(settings: Settings, plan: Plan, budget: Budget | None) -> None:
    check_keys(settings, [name for tier in plan.models if (name := settings.model_name(tier))])
    check_budget(budget, models_for(settings, plan.models).values())


async def _own(how: Invocation, folder: Path, attended: bool, settings_for: Callable[[State], Settings]) -> Run:
    async with AsyncExitStack() as held:
        held.callback((await asyncio.to_thread(folders.own, folder)).release)
        log = await held.enter_async_context(await EventLog.open(folder, owner=True))
        questions = Questions(log, attended=attended, yes=how.yes)
        run = Run(how.root, log, settings_for(log.state), await Archive(log).steps(), questions)
        await run.cleanup.enter_async_context(held.pop_all())
    return run
