"""Proofs being asked for and run."""

from dataclasses import dataclass, field

from nuke_tui.domain.events.base import Event
from nuke_tui.domain.outcome import Outcome
from nuke_tui.domain.proofs import Proof
from nuke_tui.domain.state import Part, State
from nuke_tui.domain.status import Status


@dataclass
class ProofQueue(Part):
    requests: dict[str, int] = field(default_factory=dict)
    """How often a person has asked, by key. Each request gets a prover of its own."""
    waiting: set[str] = field(default_factory=set)


class ProofRequested(Event):
    key: str

    def apply(self, state: State) -> None:
        queue = state.part(ProofQueue)
        queue.requests[self.key] = queue.requests.get(self.key, 0) + (self.key not in queue.waiting)
        queue.waiting.add(self.key)
        if state.status.finished:
            state.outcome = Outcome(status=Status.WAITING, reason="a proof has been asked for, and `resume` runs it")


class ProofRun(Event):
    key: str
    proof: Proof

    def apply(self, state: State) -> None:
        state.revise(self.key, proof=self.proof)
        state.part(ProofQueue).waiting.discard(self.key)
