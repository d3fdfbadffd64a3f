"""The work of one worker, or of all four in one process, where they share packs and skeptics."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager

from nuke_tui.agents.loop import AgentError
from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.events.rounds import WavePlanned
from nuke_tui.domain.events.run import ReconFinished
from nuke_tui.domain.events.sweep import WorkerSeen
from nuke_tui.domain.sweep.results import WorkerStatus, standing
from nuke_tui.domain.sweep.tasks import WorkerTask
from nuke_tui.engine.briefing import Briefing
from nuke_tui.engine.conventions import as_written
from nuke_tui.engine.desk import Desk
from nuke_tui.engine.filing import analyzer_filings, file_reports
from nuke_tui.engine.fixing.gates import Gates
from nuke_tui.engine.fixing.workshop import Workshop
from nuke_tui.engine.judging import Bench
from nuke_tui.engine.run import Run
from nuke_tui.engine.shortfall import shortfall
from nuke_tui.engine.survey import Ground, analysis_of
from nuke_tui.engine.together import together
from nuke_tui.engine.waves import read_wave
from nuke_tui.repo.branch_folders import provide
from nuke_tui.repo.forge import Forge
from nuke_tui.repo.git import Git
from nuke_tui.workflows.audit.recall import Recall, apply_dismissals
from nuke_tui.workflows.audit.reuse import read_past
from nuke_tui.workflows.worker.categories import category_of, rules_for, sweep_lenses
from nuke_tui.workflows.worker.fixing import fix_findings
from nuke_tui.workflows.worker.planning import RULES
from nuke_tui.workflows.worker.sheet import Sheet


async def work(run: Run, ground: Ground, desk: Desk, tasks: Sequence[WorkerTask], gates: Gates | None) -> None:
    """Ends with a result file for each task, completed or failed. A completed one is left as it is."""
    run.crew.calls.slots.cap(len(tasks))
    async with AsyncExitStack() as stack:
        sheets = []
        for task in tasks:
            stack.callback((await asyncio.to_thread(desk.hold, task.worker)).release)
            result = await asyncio.to_thread(desk.result, task.agent, task)
            if not (result and result.finished):
                sheets.append(await stack.enter_async_context(_open_sheet(run, desk, task)))
        if not sheets:
            return
        missing = await _read_and_judge(run, ground, tasks, sheets)
        if gates and any(sheet.whole for sheet in sheets):
            run.enter("fix")
        await together(_finish(run, gates, sheet, missing) for sheet in sheets)


@asynccontextmanager
async def _open_sheet(run: Run, desk: Desk, task: WorkerTask) -> AsyncIterator[Sheet]:
    sheet, cause = Sheet(run.state, desk, task), "it was interrupted"
    try:
        await _report(run, sheet, "in_progress")
        if task.fix_mode:
            await asyncio.to_thread(provide, run.root, desk.worktree(task.worker), task.branch, task.base_commit)
        yield sheet
    except Exception as error:
        cause = str(error)
        raise
    finally:
        if sheet.status == "in_progress":
            await _report(run, sheet, "failed", cause)


async def _report(run: Run, sheet: Sheet, status: WorkerStatus, error: str | None = None) -> None:
    await run.log.flush()
    result = await sheet.write(status, error and run.masker.mask(error))
    run.emit(WorkerSeen(agent=result.agent, standing=standing(result)))


async def open_gates(run: Run, *, no_sandbox: bool) -> Gates:
    """Approved and tried before any model is paid, and before there is an unfinished sweep to clear away."""
    run.enter("gates")
    gates = Gates(await Workshop.open(run, run.state.plan.stack.gates, no_sandbox=no_sandbox))
    await gates.accept(await gates.baseline(str(run.state.plan.head)))
    return gates


async def _read_and_judge(run: Run, ground: Ground, tasks: Sequence[WorkerTask], sheets: list[Sheet]) -> str | None:
    """Gives what was left unread or unjudged."""
    state = run.state
    run.enter("read")
    if state.context is None:
        run.emit(ReconFinished(context=as_written(state.plan.stack, ground.source)))
    if 1 not in state.rounds:
        run.emit(WavePlanned(round=1, wave=state.plan.wave, covers_scope=True))
    analysis = await analysis_of(run, ground)
    briefing = Briefing(state, ground, sweep_lenses(), analysis, rules=rules_for(tasks), omitted=())
    telling = asyncio.create_task(_tell_progress(run, sheets))
    try:
        reading = await read_wave(run, briefing, 1)
    finally:
        telling.cancel()

    run.enter("judge")
    own = {category.name for task in tasks for category in task.categories}
    leads = []
    for filing in analyzer_filings(analysis, ground):
        candidates = [one for one in filing.reading.candidates if category_of(one.lens) in own]
        leads.append(filing._replace(reading=filing.reading.model_copy(update={"candidates": candidates})))
    for sheet in sheets:
        sheet.filings = reading.filings + leads
    await file_reports(run, ground, 1, reading.filings + leads)
    past = await read_past(run.root)
    apply_dismissals(run, Recall(dismissals=[*ground.survey.dismissals, *past.dismissals.values()]))
    bench = Bench(run, ground, 1)
    await bench.judge_new(lambda _: RULES.skeptic)
    return shortfall(run, 1, reading.errors + bench.errors)


async def _tell_progress(run: Run, sheets: list[Sheet]) -> None:
    """Until cancelled, so that a coordinator in another terminal sees the reading go on."""
    read, told = run.state.rounds[1].read, 0

    def has_moved(_: object) -> bool:
        return len(read) != told

    while True:
        await run.log.until(has_moved)
        told = len(read)
        await together(sheet.write() for sheet in sheets)
        await asyncio.sleep(1)


async def _finish(run: Run, gates: Gates | None, sheet: Sheet, missing: str | None) -> None:
    if not sheet.whole:
        return await _report(run, sheet, "failed", missing)
    if gates:
        await sheet.write()
        try:
            await fix_findings(gates, sheet)
        except AgentError as error:
            return await _report(run, sheet, "failed", f"a fix was left unfinished: {error}")
    if sheet.applied:
        commits = f"{sheet.task.base_commit}..refs/heads/{sheet.task.branch}"
        bundle = sheet.desk.bundle_file(sheet.task.agent)
        bundle.with_name(f"{bundle.name}.lock").unlink(missing_ok=True)
        await asyncio.to_thread(lambda: Git(run.root).run("bundle", "create", "--quiet", str(bundle), commits))
    pushed = sheet.task.publish and await _pushed(run, sheet)
    return await _report(run, sheet, "completed" if pushed else "completed_local")


async def _pushed(run: Run, sheet: Sheet) -> bool:
    def push() -> bool:
        forge = Forge(run.root)
        # Only the collector knows every security finding, so only it pushes to a public repository.
        if not forge.public:
            forge.push(sheet.applied[-1].commit_hash, sheet.task.branch)
        return not forge.public

    try:
        return not sheet.applied or await asyncio.to_thread(push)
    except NukeError as error:
        run.note(run.masker.mask(f"{sheet.task.branch} was not pushed: {error}"))
        return False
