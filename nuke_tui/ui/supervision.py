"""What a person does to a run: stop or retry an agent, change a limit, resume."""

from functools import partial
from typing import TYPE_CHECKING, Any

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.status import Status
from nuke_tui.domain.text import amount, money
from nuke_tui.ui.dialogs.simple import Prompt

if TYPE_CHECKING:
    from pathlib import Path

    from nuke_tui.domain.state import Agent, State
    from nuke_tui.ui.app import NukeApp
    from nuke_tui.ui.session import Session


def allows(action: str, session: "Session", agent: "Agent | None") -> bool:
    running = bool(agent and session.run and agent.id in session.run.crew.live)
    if action == "retry":
        # A run that has just ended is neither, until its reports are written.
        return running or bool(agent and agent.status == "failed" and (session.live or session.resumable))
    return running or action != "stop"


def stop(app: "NukeApp", session: "Session", agent: "Agent | None") -> None:
    if agent and session.run:
        session.run.crew.stop(agent.id)
        app.tell(f"Stopped {agent.id}. Its work stays undone until the run is resumed.")


def retry(app: "NukeApp", session: "Session", agent: "Agent | None") -> None:
    if agent and session.run and agent.status == "running":
        session.run.crew.stop(agent.id, restart=True)
        app.tell(f"Started {agent.id} afresh.")
    elif session.resumable:
        resume(app, session.folder)
    else:
        app.tell("A failed agent is retried when the run has ended and is resumed.")


def resume(app: "NukeApp", folder: "Path", budget: str | None = None, rounds: int | None = None) -> None:
    from nuke_tui.wiring.launch import Resumption

    flags = {"budget": budget} if budget else {}
    app.attempt(app.resume(Resumption(root=app.root, folder=folder, flags=flags, rounds=rounds)))


async def go_on(app: "NukeApp", folder: "Path", state: "State") -> None:
    """Resumed as it is, an audit that is at its cap would only end again."""
    if state.status is Status.NOT_CONVERGED and len(state.trail) >= state.round_cap:
        parse = partial(_count, least=len(state.trail) + 1)
        hint = f"It stopped at its cap of {state.round_cap}. More rounds look for more, and cost more."
        await app.push_screen(
            Prompt("Resume with a new round cap", hint, lambda cap: resume(app, folder, rounds=int(cap)), check=parse)
        )
    else:
        resume(app, folder)


def _count(words: str, least: int = 1) -> int:
    if not (words.isdecimal() and len(words) < 4 and int(words) >= least):
        raise NukeError(f"Write a whole number from {least} to 999.")
    return int(words)


async def _change(session: "Session", **limits: Any) -> None:
    from nuke_tui.domain.events.run import LimitsChanged
    from nuke_tui.engine.questions import person

    await session.emit(LimitsChanged(by=person(), **limits))


def budget_prompt(app: "NukeApp", session: "Session") -> Prompt:
    from nuke_tui.domain.usage import Budget

    state = session.state

    def parse(words: str) -> Budget:
        budget, estimate = Budget.parse(words), state.plan.estimate
        if budget.unit == "usd" and (state.usage.cost_usd is None or (estimate and estimate.usd is None)):
            raise NukeError("The model's price is unknown, so give the budget in tokens, as 500k or 3M.")
        return budget

    async def apply(words: str) -> None:
        if session.resumable:
            resume(app, session.folder, budget=words)
        else:
            await _change(session, budget=parse(words))

    spent = f"{amount(state.usage.tokens)} tokens, {money(state.usage.cost_usd)}"
    hint = f"Now {state.budget or 'none'}; spent {spent}. Write 500k, 3M or 5usd."
    return Prompt("Budget" if session.live else "Resume with a new budget", hint, apply, check=parse)


def count_prompt(app: "NukeApp", session: "Session", limit: str) -> Prompt:
    """`limit` is `round_cap` or `dry_target`."""

    async def apply(words: str) -> None:
        if session.resumable and limit == "round_cap":
            resume(app, session.folder, rounds=_count(words))
        else:
            await _change(session, **{limit: _count(words)})

    name = limit.replace("_", " ")
    hint = f"Now {getattr(session.state, limit)}. The change is logged with your name."
    return Prompt(name.capitalize() if session.live else f"Resume with a new {name}", hint, apply, check=_count)
