"""One worker, which needs only its task and a clone."""

import asyncio
from pathlib import Path

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.events.fixing import FixesOnBranch
from nuke_tui.domain.outcome import Outcome
from nuke_tui.domain.status import Status
from nuke_tui.domain.text import counted
from nuke_tui.engine.desk import Desk
from nuke_tui.engine.preflight import Prepared
from nuke_tui.engine.run import Run
from nuke_tui.engine.survey import frozen_input, plan_approved
from nuke_tui.settings.schema import Settings
from nuke_tui.workflows.worker.planning import look_at, plan_to_work
from nuke_tui.workflows.worker.request import WorkerRequest
from nuke_tui.workflows.worker.work import open_gates, work


def prepare(root: Path, request: WorkerRequest, settings: Settings) -> Prepared:
    task = request.task
    prepared = plan_to_work(look_at(root, task, settings), {task.agent: task.categories}, settings, task.fix_mode, [])
    return Prepared(prepared.plan.model_copy(update={"mode": task.worker}), prepared.preflight)


async def conduct(run: Run) -> Outcome:
    request, desk = WorkerRequest.model_validate(run.state.request), Desk(run.root)
    task = request.task
    if (await asyncio.to_thread(desk.task, task.agent)).sweep_id != task.sweep_id:
        raise NukeError(f"a later sweep has taken the place of {task.name}")
    ground = await frozen_input(run, lambda: prepare(run.root, request, run.settings))
    if not await plan_approved(run):
        return Outcome(status=Status.STOPPED, reason="the plan was declined")

    gates = await open_gates(run, no_sandbox=request.no_sandbox) if task.fix_mode else None
    await work(run, ground, desk, [task], gates)
    result = await asyncio.to_thread(desk.result, task.agent, task)
    if not (result and result.finished):
        return Outcome(status=Status.INCOMPLETE, reason=result.error if result else "its result file is gone")
    if result.fixes_applied:
        run.emit(FixesOnBranch(branch=task.branch))
    if failed := len(result.fixes_failed):
        return Outcome(status=Status.DONE, reason=f"{counted(failed, 'fix', 'fixes')} failed", fell_short=True)
    return Outcome(status=Status.DONE)
