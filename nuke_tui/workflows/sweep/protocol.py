"""The sweep, from top to bottom."""

import asyncio
from contextlib import aclosing

from watchfiles import awatch

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.outcome import Outcome
from nuke_tui.domain.status import Status
from nuke_tui.domain.sweep.tasks import WORKERS, Config
from nuke_tui.engine.desk import Desk
from nuke_tui.engine.run import Run
from nuke_tui.engine.survey import frozen_input, plan_approved
from nuke_tui.repo.forge import Forge
from nuke_tui.workflows.collect.gathering import gather
from nuke_tui.workflows.collect.protocol import collect, open_epic
from nuke_tui.workflows.collect.publishing import Publisher
from nuke_tui.workflows.sweep.layout import lay_out, provide_worktrees
from nuke_tui.workflows.sweep.planning import prepare
from nuke_tui.workflows.sweep.request import SweepRequest
from nuke_tui.workflows.worker.work import open_gates, work

__all__ = ["conduct", "prepare"]


async def conduct(run: Run) -> Outcome:
    request, desk = SweepRequest.model_validate(run.state.request), Desk(run.root)
    ground = await frozen_input(run, lambda: prepare(run.root, request, run.settings))
    if not await plan_approved(run):
        return Outcome(status=Status.STOPPED, reason="the plan was declined")
    gates = await open_gates(run, no_sandbox=request.no_sandbox) if request.fix and not request.manual else None
    config = await _set_up(run, desk, request)

    if not request.manual:
        tasks = await asyncio.to_thread(lambda: list(map(desk.task, WORKERS)))
        await work(run, ground, desk, tasks, gates)
    else:
        await asyncio.to_thread(provide_worktrees, desk, config)
        run.enter("workers")
        if not run.questions.attended and not await asyncio.to_thread(_ready, desk, config):
            gather(run, await asyncio.to_thread(desk.results, config))
            return Outcome(status=Status.DONE, reason="prepared only: the workers have yet to read the code")
        await _watch(run, desk, config)
    return await collect(run, desk, config, no_sandbox=request.no_sandbox)


async def _set_up(run: Run, desk: Desk, request: SweepRequest) -> Config:
    async def begin() -> Config:
        # A `gh` that is not logged in is found out before there is an unfinished sweep to clear away.
        if request.publish and await asyncio.to_thread(lambda: Forge(run.root).public):
            run.note("The repository is public: security findings will not be posted, nor their fixes pushed.")
        return await asyncio.to_thread(lay_out, desk, run.state.snapshot(), request, run.settings)

    own = await run.steps.once("layout", Config, begin)
    config = await asyncio.to_thread(desk.config)
    if config.sweep_id != own.sweep_id:
        raise NukeError(f"a later sweep has taken the place of {own.name}")
    if config.publish and config.epic_issue is None:
        config = await asyncio.to_thread(lambda: open_epic(desk, config, Publisher(desk, config)))
    return config


def _ready(desk: Desk, config: Config) -> bool:
    finished = sum(result.finished for result in desk.results(config).values())
    return finished == len(WORKERS) or desk.collection().inputs is not None


async def _watch(run: Run, desk: Desk, config: Config) -> None:
    """Show the workers of other terminals as their result files change, until all have finished."""
    if run.questions.attended:
        run.note("Each worker has a terminal of its own: `nuke-tui worker 0` to `3`.")
    # The timeout covers a change that came before the watcher was set.
    changes = awatch(desk.current, watch_filter=None, rust_timeout=2000, yield_on_timeout=True)
    async with aclosing(changes):
        while not await asyncio.to_thread(_ready, desk, config):
            gather(run, await asyncio.to_thread(desk.results, config))
            await anext(changes)
