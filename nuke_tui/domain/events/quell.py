"""The cycles of a quell."""

from nuke_tui.domain.events.base import Event
from nuke_tui.domain.events.ledger import Decided
from nuke_tui.domain.findings import Decision, Disposition, Site
from nuke_tui.domain.quell.records import Assignment, Checkpoint, Delivery, Quell, Review, Terms, Track, Work
from nuke_tui.domain.state import State


class TermsDeclared(Event):
    terms: Terms

    def apply(self, state: State) -> None:
        state.part(Quell).terms = self.terms


class BaselineFailed(Event):
    output: str

    def apply(self, state: State) -> None:
        state.part(Quell).red_at_start = self.output


class ScopePinned(Event):
    pin: str

    def apply(self, state: State) -> None:
        state.part(Quell).pin = self.pin


class Tracked(Event):
    key: str
    track: Track

    def apply(self, state: State) -> None:
        state.part(Quell).tracks[self.key] = self.track


class Disposed(Event):
    """The loop's decision. A person's dismissal outranks it, whichever of the two reached the log first."""

    key: str
    decision: Decision

    def apply(self, state: State) -> None:
        standing = state.findings[self.key].decision
        if not (standing and standing.person and standing.disposition is not Disposition.OPEN):
            Decided(key=self.key, decision=self.decision).apply(state)


class Restated(Event):
    """A finding's code moved, or the gates now fail in another way."""

    key: str
    sites: list[Site]
    title: str | None = None

    def apply(self, state: State) -> None:
        state.revise(self.key, sites=self.sites, title=self.title or state.findings[self.key].title)


class SlateDrawn(Event):
    cycle: int
    assignments: list[Assignment]

    def apply(self, state: State) -> None:
        state.part(Quell).slates[self.cycle] = self.assignments


class FixAttempted(Event):
    fixer: str
    work: Work

    def apply(self, state: State) -> None:
        state.part(Quell).works[self.fixer] = self.work


class CycleChecked(Event):
    cycle: int
    check: Checkpoint

    def apply(self, state: State) -> None:
        state.part(Quell).checks[self.cycle] = self.check


class ReviewFiled(Event):
    cycle: int
    reviews: list[Review]

    def apply(self, state: State) -> None:
        quell = state.part(Quell)
        quell.reviewed, quell.reviews = self.cycle, self.reviews


class StandingTaken(Event):
    cycle: int
    keys: list[str]

    def apply(self, state: State) -> None:
        state.part(Quell).standings[self.cycle] = self.keys


class Stalled(Event):
    cycle: int

    def apply(self, state: State) -> None:
        state.part(Quell).stalled_at = self.cycle


class QuellDelivered(Event):
    delivery: Delivery

    def apply(self, state: State) -> None:
        state.part(Quell).delivery = self.delivery
