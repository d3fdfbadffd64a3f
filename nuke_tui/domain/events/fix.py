"""The progress of `fix`."""

from dataclasses import dataclass, field
from typing import Literal

from nuke_tui.domain.events.base import Event
from nuke_tui.domain.state import Part, State

Line = Literal["branch", "patch"]
"""Where a fix goes: on a branch from HEAD or, when its fault is in uncommitted work, in a patch on that work."""


@dataclass
class Fixes(Part):
    source: str = ""
    chosen: dict[str, str] = field(default_factory=dict)
    """By key, the id that each had in the source run."""
    starts: dict[Line, str] = field(default_factory=dict)
    tips: dict[Line, str] = field(default_factory=dict)
    landed: dict[str, Line] = field(default_factory=dict)
    """By the finding's key."""
    gates: dict[Line, str] = field(default_factory=dict)
    reviews: dict[Line, list[str]] = field(default_factory=dict)

    @property
    def delivered(self) -> list[Line]:
        return [line for line, tip in self.tips.items() if tip != self.starts[line]]


class FixBegan(Event):
    source: str
    chosen: dict[str, str]
    starts: dict[Line, str]

    def apply(self, state: State) -> None:
        fixes = state.part(Fixes)
        fixes.source, fixes.chosen = self.source, dict(self.chosen)
        fixes.starts, fixes.tips = dict(self.starts), dict(self.starts)


class FixLanded(Event):
    line: Line
    commit: str
    keys: list[str]

    def apply(self, state: State) -> None:
        fixes = state.part(Fixes)
        fixes.tips[self.line] = self.commit
        fixes.landed |= dict.fromkeys(self.keys, self.line)


class FixesReviewed(Event):
    line: Line
    gates: str
    problems: list[str]

    def apply(self, state: State) -> None:
        fixes = state.part(Fixes)
        fixes.gates[self.line], fixes.reviews[self.line] = self.gates, self.problems
