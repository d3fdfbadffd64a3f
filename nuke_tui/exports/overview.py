"""What every format says of a run, so that none can call it cleaner than another does."""

from dataclasses import dataclass
from functools import cached_property

from nuke_tui.domain.coverage import Coverage, coverage
from nuke_tui.domain.describe import by_severity
from nuke_tui.domain.findings import Disposition, Finding, Verdict
from nuke_tui.domain.quell.records import Quell
from nuke_tui.domain.ranking import ranked
from nuke_tui.domain.severity import Severity
from nuke_tui.domain.state import State
from nuke_tui.domain.status import Exit
from nuke_tui.domain.text import counted, some

_DISMISSALS = (Disposition.WONTFIX, Disposition.FALSE_POSITIVE)
_DELIVERED = {
    "applied": "The fixes were applied to the working tree, uncommitted.",
    "patch": "The fixes were not applied: they are a patch in the run's folder.",
    "undone": "The fixes were applied, and then undone.",
}


def level(severity: Severity) -> str:
    """In SARIF's words."""
    return "error" if severity.at_least(Severity.HIGH) else "warning" if severity.serious else "note"


def _group(finding: Finding) -> str:
    if finding.disposition is Disposition.FIXED:
        return "fixed"
    if finding.disposition not in _DISMISSALS:
        return "standing"
    return "dismissed" if finding.decision else "rejected"


@dataclass
class Overview:
    state: State

    @cached_property
    def groups(self) -> dict[str, list[Finding]]:
        """Every finding, worst first. One that is deferred, frozen or below the floor still stands in the code."""
        groups: dict[str, list[Finding]] = {"standing": [], "fixed": [], "dismissed": [], "rejected": []}
        for finding in ranked(self.state.findings.values()):
            groups[_group(finding)].append(finding)
        return groups

    @property
    def standing(self) -> list[Finding]:
        return self.groups["standing"]

    @property
    def unapplied(self) -> list[Finding]:
        """Fixed on a branch or in a patch, and so still in the code that the run describes."""
        delivery = self.state.part(Quell).delivery
        return [] if delivery and delivery.state == "applied" else self.groups["fixed"]

    @property
    def whereabouts(self) -> str:
        """Where the run's fixes are, if it made any."""
        if self.state.branch:
            return f"The fixes are on the branch {self.state.branch}."
        if not ((delivery := self.state.part(Quell).delivery) and delivery.files):
            return ""
        return _DELIVERED[delivery.state]

    @property
    def whole(self) -> bool:
        """Whether the run got to the end of its work, so that a finding's absence means something."""
        unread = self.coverage and self.coverage.lines and not self.coverage.read
        return self.state.status.ran_through and not unread

    @cached_property
    def coverage(self) -> Coverage | None:
        """None where no model was meant to read a scope, as in a fix."""
        state = self.state
        reads = state.plan.wave.seats or state.covering_round is not None
        return coverage(state) if reads and not self.state.analyzers_only else None

    @property
    def headline(self) -> str:
        ready = f"{counted(len(self.unapplied), 'finding')} with a fix to {'merge' if self.state.branch else 'apply'}"
        if self.standing:
            found = f"{counted(len(self.standing), 'finding')} ({by_severity(self.standing)})"
            found += f", and {ready}" if self.unapplied else ""
        elif self.unapplied:
            found = ready
        else:
            found = "no finding stands" if self.whole else "no result"
        if not (self.whole or self.state.status.finished):
            return f"{self.state.status.label}, {found}" + (" so far" if self.standing else "")
        return f"analyzers only, {found}" if self.state.analyzers_only else found

    @property
    def caveats(self) -> list[str]:
        """What a reader must know before trusting the list of findings."""
        state, outcome = self.state, self.state.outcome
        lines = []
        if outcome is None:
            lines.append("This run has not ended: it is running, or was killed.")
        elif outcome.exit_code is not Exit.OK or not self.whole:
            lines.append(f"{state.status.label}: {outcome.reason or 'no reason was recorded'}")
        if self.state.analyzers_only:
            lines.append("No model read the code. Analyzers find only what fits their rules.")
        if self.coverage and self.coverage.unread:
            lines.append(f"Not read in full: {some(self.coverage.unread)}")
        if unjudged := [finding for finding in state.with_verdict(Verdict.UNJUDGED) if finding.open]:
            lines.append(f"Not judged: {some(finding.id for finding in unjudged)}")
        return lines + [f"Waiting on {question.id}: {question.title}" for question in state.waiting]


def marks(finding: Finding) -> list[str]:
    """The short words that go beside a finding's title."""
    words = (
        finding.lens,
        "duplicate" if finding.duplicate else finding.verdict.value,
        finding.decision and finding.disposition.value,
        finding.proof and finding.proof.result,
        finding.older and "older than the change",
    )
    return [word for word in (*words, *finding.labels) if word]
