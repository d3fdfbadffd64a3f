"""Seeing a run to its end, whatever that end is."""

import asyncio
import traceback
from contextlib import AsyncExitStack, suppress

from nuke_tui.agents.ollama import fit_to_server
from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.events.run import RunEnded
from nuke_tui.domain.outcome import Outcome
from nuke_tui.domain.status import Status
from nuke_tui.engine.publishing import keep_published, publish
from nuke_tui.engine.questions import WaitingError
from nuke_tui.engine.run import Run
from nuke_tui.settings.writing import write_atomically
from nuke_tui.wiring.warming import warm_for
from nuke_tui.workflows import reports, workflow


async def drive(run: Run) -> Outcome:
    """Conduct the run, log how it ended, write its files and let go of it. Cancelling interrupts it, resumably."""
    files = reports(run.state.workflow).files
    helpers: list[asyncio.Task[None]] = []
    log_and_lock = run.cleanup.pop_all()
    outcome = Outcome(status=Status.INTERRUPTED, reason="it was interrupted")
    try:
        await run.log.flush()
        await publish(run.log, files)
        helpers += [asyncio.create_task(run.log.follow()), asyncio.create_task(keep_published(run.log, files))]
        await _meet_models(run)
        outcome = await workflow(run.state.workflow).conduct(run)
    except WaitingError as error:
        outcome = Outcome(status=Status.WAITING, reason=str(error))
    except Exception as error:
        outcome = _after(error, run)
    finally:
        ending = asyncio.ensure_future(_end(run, outcome, helpers, log_and_lock))
        try:
            await asyncio.shield(ending)
        finally:
            await asyncio.wait([ending])
    return run.state.outcome or outcome


async def _meet_models(run: Run) -> None:
    warm_for(run.state.plan)
    for model in {id(model): model for model in map(run.crew.model, run.state.plan.models)}.values():
        if model.ollama:
            await asyncio.to_thread(fit_to_server, model)


async def _end(run: Run, outcome: Outcome, helpers: list[asyncio.Task[None]], log_and_lock: AsyncExitStack) -> None:
    for helper in helpers:
        helper.cancel()
    await asyncio.gather(*helpers, return_exceptions=True)
    try:
        async with log_and_lock:
            # First, because a finished run is never resumed, and what a kill left of it then would stay.
            try:
                await run.cleanup.aclose()
            except Exception as error:
                run.note(run.masker.mask(f"Not everything was cleared away: {error}"))
            await run.log.refresh()
            run.emit(RunEnded(outcome=outcome))
            await run.log.flush()
            try:
                await publish(run.log, reports(run.state.workflow).files)
            except Exception as error:
                # Left as finished, it could not be resumed, and its files would never be written.
                run.emit(RunEnded(outcome=_after(error, run)))
    except Exception as error:
        run.state.outcome = _after(error, run)


def _after(error: Exception, run: Run) -> Outcome:
    reason = str(error)
    if not isinstance(error, NukeError | OSError):
        with suppress(OSError):
            write_atomically(run.folder / "crash.log", run.masker.mask(traceback.format_exc()))
        reason = f"a fault in nuke-tui ({error!r}); crash.log in the run's folder has the details"
    return Outcome(status=Status.INCOMPLETE, reason=run.masker.mask(reason))
