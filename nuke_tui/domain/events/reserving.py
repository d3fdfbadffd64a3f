"""Ids that a run must not give out."""

from nuke_tui.domain.events.base import Event
from nuke_tui.domain.state import State


class IdsReserved(Event):
    """Those of the previous audit, so that a finding which is gone does not lend its id to a new one."""

    ids: list[str]

    def apply(self, state: State) -> None:
        for name in self.ids:
            state.issued[name[0]] = max(state.issued[name[0]], int(name[2:]))
