"""Carrying out a run on the screen or headless."""

import asyncio
import signal
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nuke_tui.cli.options import Common
from nuke_tui.cli.output import say, say_json
from nuke_tui.cli.results import print_result
from nuke_tui.cli.screen import on_screen
from nuke_tui.domain.outcome import Outcome
from nuke_tui.domain.state import State
from nuke_tui.domain.status import Exit, Status
from nuke_tui.domain.summary import document
from nuke_tui.store import folders
from nuke_tui.store.log import EventLog
from nuke_tui.ui.headless import plan_text, progress
from nuke_tui.wiring.past import read_state

if TYPE_CHECKING:
    from nuke_tui.engine.run import Run
    from nuke_tui.wiring.launch import Launch


def show_plan(launch: "Launch", common: Common) -> int:
    plan = launch.prepare().plan
    if common.as_json:
        state = State(workflow=launch.workflow, plan=plan, outcome=Outcome(status=Status.DONE, reason="plan only"))
        say_json(document(state, None) | {"plan": plan.model_dump(mode="json", exclude={"wave": {"packs"}})})
    else:
        say(plan_text(launch.workflow, plan))
    return Exit.OK


def start(launch: "Launch", common: Common) -> int:
    if not common.headless:
        return on_screen(launch.root, lambda app: app.show_plan(launch, ask=False), flags=common.flags)
    from nuke_tui.settings.files import load_settings
    from nuke_tui.wiring.warming import warm_before_planning

    warm_before_planning(launch.root, launch.request, load_settings(launch.flags))
    prepared = launch.prepare()
    say(plan_text(launch.workflow, prepared.plan), aside=True)
    return _headless(lambda: launch.open(prepared, attended=False), common)


def resume_run(root: Path, name: str | None, common: Common, workflow: str | None = None, **changes: Any) -> int:
    from nuke_tui.wiring.launch import Resumption

    def fits(summary: folders.Summary) -> bool:
        return workflow in (None, summary.get("workflow"))

    if name is None:
        unfinished = (run for run in folders.history(root) if fits(run) and run.get("resumable"))
        name = next((run["run"] for run in unfinished), None)
    folder = folders.find_run(root, name, fits, wanted="run to resume")
    state = asyncio.run(read_state(folder))
    if state.status.finished:
        # A kill between the last event and the last writing of the files would leave them stale for good.
        if folders.read_summary(folder)["status"] != state.status:
            asyncio.run(_republish(folder))
        say(f"{folder.name} has finished, so there is nothing to resume.", aside=True)
        return print_result(state, folder, root, common.as_json)
    resumption = Resumption(root=root, folder=folder, flags=common.flags, yes=common.yes, **changes)
    if not common.headless:
        return on_screen(root, lambda app: app.resume(resumption), flags=common.flags)
    return _headless(lambda: resumption.open(attended=False), common)


async def _republish(folder: Path) -> None:
    from nuke_tui.wiring.decisions import republish

    async with await EventLog.open(folder) as log:
        await republish(log)


def _headless(opener: Callable[[], Awaitable["Run"]], common: Common) -> int:
    from nuke_tui.cli.actions import report_to_actions
    from nuke_tui.wiring.drive import drive

    async def carry_out() -> "Run":
        run = await opener()
        run.log.listeners.append(progress(run.state, lambda line: say(line, aside=True)))
        driving = asyncio.create_task(drive(run))
        # Only the main thread may handle signals.
        with suppress(RuntimeError, ValueError):
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                if signal.getsignal(number) is not signal.SIG_IGN:
                    asyncio.get_running_loop().add_signal_handler(number, driving.cancel)
        await asyncio.wait([driving])
        if not driving.cancelled():
            driving.result()
        return run

    run = asyncio.run(carry_out())
    report_to_actions(run.state)
    return print_result(run.state, run.folder, run.root, common.as_json)
