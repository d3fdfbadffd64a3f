"""What the loop asks of the world. The loop decides; the team only reads, judges, edits and tests."""

from collections.abc import Coroutine, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

from nuke_tui.domain.events.ledger import Ruling
from nuke_tui.domain.findings import Finding
from nuke_tui.domain.quell.matching import Sighting
from nuke_tui.domain.quell.records import Assignment, Checkpoint, Review, Work
from nuke_tui.domain.quell.reviews import Place
from nuke_tui.engine.together import together
from nuke_tui.engine.verdicts import Opinion

T = TypeVar("T")


class CutShortError(Exception):
    """Something was not read, judged or attempted, so the cycle cannot be counted. `resume` goes on from there."""

    def __init__(self, why: str, *, over_budget: bool = False, whole: bool = False) -> None:
        super().__init__(why)
        self.over_budget = over_budget
        self.whole = whole
        """All that was to be read and judged has been."""


async def all_of(work: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """Like `together`, but one that is cut short lets the others finish: their calls are being paid for."""
    cut: list[CutShortError] = []

    async def caught(one: Coroutine[Any, Any, T]) -> list[T]:
        try:
            return [await one]
        except CutShortError as error:
            cut.append(error)
            return []

    results = await together(map(caught, work))
    if cut:
        raise cut[0]
    return [result for one in results for result in one]


class Reviewed(NamedTuple):
    sightings: list[Sighting]
    reviews: list[Review]


class Team(Protocol):
    """Each method gives its whole result or raises `CutShortError`, and is paid for once if it is called again."""

    async def fix(self, cycle: int, assignment: Assignment) -> Work: ...

    async def check(self, cycle: int) -> Checkpoint:
        """Run the gates on the work so far."""

    async def places(self, commit: str) -> dict[str, Place]:
        """Where the code of each reviewer's finding is in this commit."""

    async def review(self, cycle: int) -> Reviewed:
        """Every engine's fresh reading of the frozen scope, as last checked."""

    async def rule(self, name: str, findings: Sequence[Finding], evidence: Mapping[str, str]) -> list[Ruling]:
        """The adjudicator's triage of new entries."""

    async def opinions(self, name: str, findings: Sequence[Finding], evidence: Mapping[str, str]) -> dict[str, Opinion]:
        """The adjudicator's answer, by key, to the question that each one's evidence puts."""

    async def recall(self) -> None:
        """Give new entries the decisions that a person made on the same code in earlier runs."""

    async def vouch(self, finding: Finding) -> None:
        """Attach the receipt to a finding that has just been closed."""
