"""What a run took from earlier ones, and how it compares with them."""

from nuke_tui.domain.events.base import Event
from nuke_tui.domain.findings import Finding
from nuke_tui.domain.state import State


class ReadingsRecalled(Event):
    round: int
    readings: list[tuple[str, str]]
    """Each as (seat, pack)."""

    def apply(self, state: State) -> None:
        state.rounds[self.round].read.update(self.readings)
        state.rounds[self.round].recalled.update(self.readings)


class FindingsGone(Event):
    findings: list[Finding]

    def apply(self, state: State) -> None:
        state.gone = self.findings
