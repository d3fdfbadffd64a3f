"""Opening a run without owning it. It needs no model, key or network."""

from pathlib import Path

from nuke_tui.domain.state import State
from nuke_tui.store.log import EventLog, StoreError


async def read_state(folder: Path) -> State:
    async with await EventLog.open(folder) as log:
        if not log.state.workflow:
            raise StoreError(f"{folder} is empty or damaged: its log has no beginning. Delete it, and start again.")
        return log.state
