"""Opening a run without owning it. It needs no model, key or network."""

from pathlib import Path

from nuke_tui.domain.state import State
from nuke_tui.store.log import EventLog


async def read_state(folder: Path) -> State:
    async with await EventLog.open(folder, begun=True) as log:
        return log.state
