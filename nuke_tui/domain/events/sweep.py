"""A sweep's workers, its merges and its archive."""

from dataclasses import dataclass, field

from nuke_tui.domain.events.base import Event
from nuke_tui.domain.state import Part, State
from nuke_tui.domain.sweep.collection import Halt, History
from nuke_tui.domain.sweep.tasks import worker_name


@dataclass
class SweepState(Part):
    workers: dict[int, str] = field(default_factory=dict)
    """Each worker's status, in words."""
    halt: Halt | None = None
    history: History | None = None


class WorkerSeen(Event):
    agent: int
    standing: str
    reported: int | None = None
    """Given for a worker of another run, whose readings this one has not seen."""

    def apply(self, state: State) -> None:
        if self.reported is not None:
            state.rounds[1].reported[worker_name(self.agent)] = self.reported
        state.part(SweepState).workers[self.agent] = self.standing


class MergeHalted(Event):
    halt: Halt | None
    """None once it is resolved."""

    def apply(self, state: State) -> None:
        state.part(SweepState).halt = self.halt


class SweepArchived(Event):
    history: History

    def apply(self, state: State) -> None:
        state.part(SweepState).history = self.history
        state.branch = self.history.combined_branch
