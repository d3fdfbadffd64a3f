"""Taking back what a quell applied."""

import asyncio
from pathlib import Path

from nuke_tui.domain.errors import NukeError
from nuke_tui.domain.quell.records import Delivery, Quell
from nuke_tui.store import folders
from nuke_tui.store.log import EventLog
from nuke_tui.wiring.decisions import republish
from nuke_tui.wiring.past import read_state
from nuke_tui.workflows.quell.delivery import undo


async def undo_run(root: Path, name: str | None) -> tuple[Path, Delivery]:
    folder = folders.find_run(root, name) if name else await _latest_applied(root)
    async with await EventLog.open(folder) as log:
        undone = await asyncio.to_thread(undo, root, log.state)
        log.append(undone)
        await log.flush()
        await republish(log)
    return folder, undone.delivery


async def _latest_applied(root: Path) -> Path:
    for summary in folders.history(root):
        if summary.get("workflow") == "quell" and summary.get("status") == "accepted":
            folder = folders.find_run(root, summary["run"])
            delivery = (await read_state(folder)).part(Quell).delivery
            if delivery and delivery.state == "applied":
                return folder
    raise NukeError("No quell has a result applied to your files, so there is nothing to undo.")
