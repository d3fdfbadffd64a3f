"""A run's life, its limits and its questions."""

from typing import Any

from nuke_tui.domain.events.base import Event
from nuke_tui.domain.outcome import Outcome
from nuke_tui.domain.plan import Context, Plan
from nuke_tui.domain.questions import Answer, Question
from nuke_tui.domain.spec import Spec
from nuke_tui.domain.state import State
from nuke_tui.domain.usage import Budget


class RunStarted(Event):
    name: str
    workflow: str
    request: dict[str, Any]
    options: dict[str, Any]

    def apply(self, state: State) -> None:
        state.name, state.workflow, state.request, state.options = self.name, self.workflow, self.request, self.options
        state.started = state.updated


class Planned(Event):
    plan: Plan

    def apply(self, state: State) -> None:
        plan = state.plan = self.plan
        state.budget, state.round_cap, state.dry_target = plan.budget, plan.round_cap, plan.dry_target


class RunResumed(Event):
    options: dict[str, Any]

    def apply(self, state: State) -> None:
        state.options, state.outcome = self.options, None


class RunEnded(Event):
    outcome: Outcome

    def apply(self, state: State) -> None:
        state.outcome = self.outcome
        for agent in state.agents.values():
            if agent.status == "running":
                agent.status, agent.result = "failed", "interrupted"


class PhaseBegan(Event):
    phase: str

    def apply(self, state: State) -> None:
        state.phase = self.phase


class LimitsChanged(Event):
    by: str
    budget: Budget | None = None
    round_cap: int | None = None
    dry_target: int | None = None

    def apply(self, state: State) -> None:
        for name in ("budget", "round_cap", "dry_target"):
            old, new = getattr(state, name), getattr(self, name)
            if new is not None and new != old:
                setattr(state, name, new)
                when = f"in round {max(state.rounds)}" if state.rounds else "before round 1"
                state.notes.append(f"{self.by} changed the {name.replace('_', ' ')} from {old} to {new} {when}.")


class Noted(Event):
    """Something that a reader of the results should know."""

    text: str

    def apply(self, state: State) -> None:
        if self.text not in state.notes:
            state.notes.append(self.text)


class ReconFinished(Event):
    context: Context

    def apply(self, state: State) -> None:
        state.context = self.context


class SpecWritten(Event):
    spec: Spec

    def apply(self, state: State) -> None:
        state.spec = self.spec


class QuestionAsked(Event):
    question: Question

    def apply(self, state: State) -> None:
        state.questions[self.question.key] = self.question


class QuestionAnswered(Event):
    key: str
    answer: Answer

    def apply(self, state: State) -> None:
        state.answers.setdefault(self.key, self.answer)
