"""Reading the ledger, and the two ways in which the rules change an entry."""

from collections.abc import Iterator
from typing import Any

from nuke_tui.domain.events import Event
from nuke_tui.domain.events.quell import Disposed, Tracked
from nuke_tui.domain.findings import Decision, Disposition, Finding, Verdict
from nuke_tui.domain.quell.records import DRIFT, Quell, Track
from nuke_tui.domain.ranking import ranked
from nuke_tui.domain.state import State

Changes = Iterator[Event]
"""Each event must be applied before the next is taken, and all of them with no wait between."""
LOOP = "quell"
"""Who decides what follows from a rule alone."""


def track(state: State, finding: Finding) -> Track:
    return state.part(Quell).tracks[finding.key]


def entries(state: State, origin: str) -> list[Finding]:
    return [finding for finding in state.findings.values() if track(state, finding).origin == origin]


def counts(state: State, finding: Finding) -> bool:
    """Whether it matters for zero. Red gates, test edits and drift do at any floor."""
    always = track(state, finding).origin != "review" or finding.lens == DRIFT
    return always or finding.severity.at_least(state.part(Quell).terms.floor) or insisted(state, finding)


def unresolved(finding: Finding) -> bool:
    return finding.disposition in (Disposition.OPEN, Disposition.FROZEN)


def blocking(state: State) -> list[Finding]:
    """What stands in the way of zero, worst first."""
    return ranked(finding for finding in state.findings.values() if unresolved(finding) and counts(state, finding))


def insisted(state: State, finding: Finding) -> bool:
    """Whether a person has said that it is to be fixed, after which no agent may dismiss it."""
    course = track(state, finding)
    return finding.open and (course.insisted or course.disposed or bool(finding.decision and finding.decision.person))


def absent(state: State, finding: Finding) -> bool:
    """Whether the latest review left out an entry that an earlier one reported."""
    course = track(state, finding)
    return course.origin == "review" and course.seen < (state.part(Quell).reviewed or 0)


def proved(state: State) -> bool:
    """Whether the gates are green, and not by an edit to a test that nobody allowed."""
    return state.part(Quell).check.green and not any(finding.open for finding in entries(state, "test-edit"))


def original(state: State, finding: Finding) -> Finding:
    """The entry that a duplicate stands for."""
    seen = {finding.key}
    while finding.verdict is Verdict.REJECTED and not finding.open and (twin := track(state, finding).twin):
        if twin in seen:
            break
        seen.add(twin)
        finding = state.findings[twin]
    return finding


def retrack(state: State, finding: Finding, **changes: Any) -> Tracked:
    return Tracked(key=finding.key, track=track(state, finding).model_copy(update=changes))


def dispose(state: State, finding: Finding, disposition: Disposition, by: str, why: str) -> Changes:
    yield Disposed(key=finding.key, decision=Decision(disposition=disposition, by=by, why=why))
    yield retrack(state, finding, disposed=True)
