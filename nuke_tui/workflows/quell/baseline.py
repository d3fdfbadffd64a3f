"""What must hold before the first review: the terms, a green baseline and, for a refactor, a safety net."""

import asyncio

from nuke_tui.domain.checks import GateResult
from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.events.quell import BaselineFailed, CycleChecked, ScopePinned, TermsDeclared
from nuke_tui.domain.events.run import ReconFinished
from nuke_tui.domain.quell.records import BASELINE, Checkpoint, Ending, Quell, Stop, Terms
from nuke_tui.domain.questions import Question
from nuke_tui.domain.text import some
from nuke_tui.engine.conventions import as_written
from nuke_tui.engine.fixing.gates import Gates, grants_advice
from nuke_tui.engine.fixing.views import commits_of
from nuke_tui.engine.run import Run
from nuke_tui.engine.survey import Ground
from nuke_tui.workflows.quell.planning import FIXER
from nuke_tui.workflows.quell.request import QuellRequest
from nuke_tui.workflows.quell.safety_net import pin_of, weave
from nuke_tui.workflows.quell.scope import reach, secrets_in


async def declare_terms(run: Run, ground: Ground, request: QuellRequest) -> None:
    """Freeze the user's files as a commit. Nothing that they do from here on reaches the loop."""
    state, quell, commits = run.state, run.state.part(Quell), commits_of(run)
    if quell.terms.start:
        latest = quell.check.commit if quell.checks else quell.terms.start
        if not await asyncio.to_thread(commits.git.commit, latest):
            raise NukeError("the commits of this run are not in this repository any more. Start a new quell")
        return
    start = ground.survey.revision or await asyncio.to_thread(commits.snapshot)
    seats = state.plan.wave.seats
    models = [run.crew.model(seat.model or seat.tier).name for seat in seats]
    engines = [seat.model or model for seat, model in zip(seats, models, strict=True)]
    terms = Terms(
        start=start,
        profile=request.profile,
        floor=request.floor,
        engines=engines,
        shared=[engine for engine, model in zip(engines, models, strict=True) if model == run.crew.model(FIXER).name],
        ask=request.ask,
        reach=await asyncio.to_thread(reach, ground, state.plan.files),
    )
    run.emit(ReconFinished(context=as_written(state.plan.stack, ground.source)))
    if secrets := secrets_in(ground):
        run.note(f"No review has judged what looks like a secret at {some(secrets)}: reviewers see it masked.")
    run.emit(TermsDeclared(terms=terms))


async def establish_baseline(run: Run, gates: Gates, request: QuellRequest) -> Stop | None:
    """Log the state that every cycle is compared with, or say why there can be none."""
    quell = run.state.part(Quell)
    if BASELINE in quell.checks:
        return None
    commit = quell.terms.start
    result = await gates.baseline(commit)
    if result.red:
        run.emit(BaselineFailed(output=result.output))
    if request.profile == "refactor":
        commit, lacking = await _safety_net(run, gates, result)
        if lacking:
            return Stop(ending=Ending.BLOCK, why=f"{lacking}. A refactor needs green tests that pin its behaviour")
        result = await gates.baseline(commit)
    elif lacking := _unsound(run, gates, result):
        if not (request.accept_baseline or await _person_accepts(run, lacking, result)):
            advice = "Mend that, or start again with --accept-baseline"
            return Stop(ending=Ending.BLOCK, why=f"{lacking}. {advice}. {grants_advice() * result.red}".strip())
        run.note(
            f"Accepted at the start: {lacking}. "
            + ("Green means no new failure." if result.red else "Nothing is tested.")
        )
    edited = await asyncio.to_thread(gates.shop.commits.changed, quell.terms.start, commit)
    run.emit(CycleChecked(cycle=BASELINE, check=Checkpoint(commit=commit, summary=result.summary, edited=edited)))
    return None


def _unsound(run: Run, gates: Gates, result: GateResult) -> str:
    if result.red:
        return f"the baseline is red ({some(result.failures, 10)})"
    return "" if any(gate.checks for gate in gates.covering(run.state.plan.files)) else "no gate checks these files"


async def _person_accepts(run: Run, lacking: str, result: GateResult) -> bool:
    """Never by `--yes`, which approves what is routine."""
    title = "Go on, and count only new failures?" if result.red else "Go on, with nothing tested?"
    body = "\n".join([f"Before any fix, {lacking}.", *([result.summary, grants_advice()] if result.red else [])])
    question = Question(key="baseline", kind="blast-radius", title=title, body=body)
    return (run.questions.attended or question.key in run.state.questions) and (await run.questions.ask(question)).yes


async def _safety_net(run: Run, gates: Gates, result: GateResult) -> tuple[str, str]:
    """The commit to start from, and what it lacks."""
    start, scope = run.state.part(Quell).terms.start, run.state.plan.files
    pin = await asyncio.to_thread(pin_of, run.root, start, scope)
    if not any(gate.test for gate in gates.covering(scope)):
        return start, "no gate runs tests for these files"
    # A runner that finds no test at all fails, and writing the net cures that.
    if result.red and (pin.has_tests or not pin.loose):
        return start, _unsound(run, gates, result)
    commit, written = start, ""
    if pin.loose:
        commit, problem = await weave(run, gates, start, pin.loose)
        if problem:
            return start, f"no test reaches {some(pin.loose)}, and {problem}"
        tests = await asyncio.to_thread(gates.shop.commits.changed, start, commit)
        written = f" Written first, to pin {some(pin.loose)}: {some(tests)}."
        pin = await asyncio.to_thread(pin_of, run.root, commit, scope)
    run.emit(ScopePinned(pin=pin.adequacy + written))
    return commit, ""
