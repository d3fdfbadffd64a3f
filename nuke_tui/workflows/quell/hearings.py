"""The questions that the loop puts to the adjudicator, who has fixed nothing and reviewed nothing."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from nuke_tui.domain.batches import fill_batches
from nuke_tui.domain.events.ledger import Ruling
from nuke_tui.domain.findings import DUPLICATE_QUESTION, Finding, Verdict
from nuke_tui.domain.quell import claims, reviews
from nuke_tui.domain.quell.ledger import Changes, insisted, retrack, track
from nuke_tui.domain.quell.matching import Sighting
from nuke_tui.domain.quell.records import Quell
from nuke_tui.domain.state import State
from nuke_tui.domain.text import digest
from nuke_tui.engine.verdicts import Opinion
from nuke_tui.resources.templates import render
from nuke_tui.workflows.quell.team import Team, all_of

_CURED = 0
"""The `failed_question` with which the adjudicator says that a fix elsewhere has removed the fault."""


@dataclass
class Hearings:
    state: State
    team: Team
    enter: Callable[[Changes], None]

    async def other_faults(self, cycle: int, sightings: Sequence[Sighting]) -> set[str]:
        """The keys of the reports that stand on a settled entry's code and are not its fault."""
        doubts = reviews.doubts(self.state, cycle, sightings)
        evidence = {report.key: _question("same", entry=entry) for report, entry in doubts}
        heard = await self._hear(cycle, "same", [report for report, _ in doubts], evidence)
        return {
            report.key
            for report, _, opinion in heard
            if opinion.verdict != "reject" and (opinion.duplicate_of or "").lower() == "none"
        }

    async def triage(self, cycle: int) -> None:
        waiting = self.state.with_verdict(Verdict.UNJUDGED)
        evidence = {f.key: _question("new", track=course) for f in waiting if (course := track(self.state, f)).wordings}
        batches = fill_batches(waiting)
        ruled = await all_of(self.team.rule(_name(cycle, "triage", batch), batch, evidence) for batch in batches)
        self.enter(reviews.triage(self.state, [ruling for rulings in ruled for ruling in rulings]))

    async def judge_again(self, cycle: int) -> None:
        state, quell = self.state, self.state.part(Quell)
        dropped = reviews.dropped(state)
        fixes = {f.key: quell.works[fixer].diff if (fixer := track(state, f).fixer) else "" for f in dropped}
        evidence = {key: _question("dropped", diff=diff) for key, diff in fixes.items()}
        for finding, judge, opinion in await self._hear(cycle, "dropped", dropped, evidence):
            self.enter(self._rejudged(state.findings[finding.key], judge, opinion, bool(fixes[finding.key])))

    def _rejudged(self, finding: Finding, judge: str, opinion: Opinion, edited: bool) -> Changes:
        state = self.state
        yield retrack(state, finding, rejudged=state.part(Quell).reviewed)
        if opinion.verdict != "reject" or not finding.open or insisted(state, finding):
            return
        if edited and opinion.failed_question == _CURED:
            yield retrack(state, finding, touched=True)
        elif opinion.failed_question != DUPLICATE_QUESTION:
            ruling = Ruling(
                key=finding.key,
                verdict=Verdict.REJECTED,
                severity=finding.severity,
                reason=opinion.reason,
                judge=judge,
                failed_question=opinion.failed_question or None,
            )
            yield from reviews.triage(state, [ruling], again=True)

    async def hear_claims(self, cycle: int) -> None:
        state = self.state
        claimed = claims.claimed(state, for_person=False)
        evidence = {finding.key: _question("claim", track=track(state, finding)) for finding in claimed}
        for finding, judge, opinion in await self._hear(cycle, "claims", claimed, evidence):
            if opinion.verdict == "reject":
                self.enter(claims.ratify(state, finding, judge, opinion.reason))
            else:
                self.enter(claims.refuse(state, finding, cycle, judge, opinion.reason))

    async def _hear(
        self, cycle: int, subject: str, findings: Sequence[Finding], evidence: Mapping[str, str]
    ) -> list[tuple[Finding, str, Opinion]]:
        batches = {_name(cycle, subject, batch): batch for batch in fill_batches(findings)}
        given = await all_of(self.team.opinions(name, batch, evidence) for name, batch in batches.items())
        return [
            (finding, name, opinions[finding.key])
            for (name, batch), opinions in zip(batches.items(), given, strict=True)
            for finding in batch
        ]


def _name(cycle: int, subject: str, findings: Sequence[Finding]) -> str:
    """A person may settle a finding before a `resume`. What is left is another question, and so another agent."""
    return f"{subject}-c{cycle}-{digest(*(finding.key for finding in findings))[:4]}"


def _question(subject: str, **values: Any) -> str:
    return render("prompts/quell-hearing.md", subject=subject, **values).strip()
