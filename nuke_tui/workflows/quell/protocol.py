"""A quell, from top to bottom. The loop itself is in `loop.py`."""

from nuke_tui.domain.outcome import Outcome
from nuke_tui.domain.quell.records import Ending, Stop
from nuke_tui.domain.status import Status
from nuke_tui.engine.fixing.approval import DeclinedError
from nuke_tui.engine.fixing.gates import Gates
from nuke_tui.engine.fixing.workshop import Workshop
from nuke_tui.engine.purse import check_budget
from nuke_tui.engine.questions import WaitingError
from nuke_tui.engine.run import Run
from nuke_tui.engine.survey import Ground, frozen_input, plan_approved
from nuke_tui.workflows.quell.agents import Agents
from nuke_tui.workflows.quell.baseline import declare_terms, establish_baseline
from nuke_tui.workflows.quell.delivery import deliver
from nuke_tui.workflows.quell.loop import Loop
from nuke_tui.workflows.quell.planning import prepare
from nuke_tui.workflows.quell.request import QuellRequest
from nuke_tui.workflows.quell.team import CutShortError

__all__ = ["conduct", "prepare"]


async def conduct(run: Run) -> Outcome:
    request = QuellRequest.model_validate(run.state.request)
    ground = await frozen_input(run, lambda: prepare(run.root, request, run.settings))
    check_budget(run.state.budget, [run.crew.model(seat.model or seat.tier) for seat in run.state.plan.wave.seats])
    await declare_terms(run, ground, request)
    if not await plan_approved(run):
        return Outcome(status=Status.STOPPED, reason="the plan was declined")

    try:
        stop = await _quell(run, ground, request)
        outcome = Outcome(status=Status.ACCEPTED if stop.ending is Ending.ACCEPT else Status.STOPPED, reason=str(stop))
    except WaitingError as question:
        outcome = Outcome(status=Status.WAITING, reason=str(question))
    except CutShortError as cut:
        reason = Stop(ending=Ending.BUDGET, why=str(cut)) if cut.over_budget else cut
        outcome = Outcome(status=Status.STOPPED if cut.whole else Status.INCOMPLETE, reason=str(reason))

    if accepted := outcome.status is Status.ACCEPTED:
        run.enter("deliver")
    await deliver(run, ground.survey, accepted=accepted, apply=request.apply)
    return outcome


async def _quell(run: Run, ground: Ground, request: QuellRequest) -> Stop:
    if not run.state.phase:
        run.enter("baseline")
    try:
        gates = Gates(await Workshop.open(run, run.state.plan.stack.gates, no_sandbox=request.no_sandbox))
    except DeclinedError as declined:
        return Stop(ending=Ending.BLOCK, why=str(declined))
    if blocked := await establish_baseline(run, gates, request):
        return blocked
    return await Loop(run.log, run.questions, Agents(run, ground, gates)).until_zero()
