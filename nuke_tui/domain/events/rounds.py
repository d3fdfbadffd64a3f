"""Waves, readings and the trail."""

from nuke_tui.domain.batches import Batch
from nuke_tui.domain.events.base import Event
from nuke_tui.domain.plan import Wave
from nuke_tui.domain.state import Round, State


class WavePlanned(Event):
    round: int
    wave: Wave
    covers_scope: bool = False

    def apply(self, state: State) -> None:
        state.rounds[self.round] = Round(self.round, self.wave)
        if self.covers_scope:
            state.covering_round = self.round


class PackRead(Event):
    round: int
    seat: str
    pack: str
    candidates: int

    def apply(self, state: State) -> None:
        current = state.rounds[self.round]
        current.read.add((self.seat, self.pack))
        current.reported[self.seat] = current.reported.get(self.seat, 0) + self.candidates


class BatchesPlanned(Event):
    round: int
    batches: list[Batch]

    def apply(self, state: State) -> None:
        state.rounds[self.round].batches += self.batches


class RoundFinished(Event):
    round: int
    count: int
    """Its entry in the trail: new findings of medium and above, or the findings still open."""
    dry: int = 0
    movement: dict[str, int] = {}

    def apply(self, state: State) -> None:
        state.rounds[self.round].dry = self.dry
        state.rounds[self.round].movement = self.movement
        state.trail.append(self.count)
