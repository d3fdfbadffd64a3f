"""Findings entering the ledger, being judged and being decided."""

from nuke_tui.domain.events.base import Event
from nuke_tui.domain.findings import Decision, Finding, Verdict, numbered
from nuke_tui.domain.record import Record
from nuke_tui.domain.severity import Severity
from nuke_tui.domain.state import State


class Echo(Record):
    """A report of something that the ledger already holds."""

    key: str
    authors: list[str]
    severity: Severity


class CandidatesFiled(Event):
    round: int
    findings: list[Finding]
    reports: list[str] = []
    echoes: list[Echo] = []
    duplicates: int = 0
    invalid: list[str] = []

    def apply(self, state: State) -> None:
        if current := state.rounds.get(self.round):
            current.filed.update(self.reports)
            current.duplicates += self.duplicates
            current.invalid += self.invalid
        for finding in self.findings:
            state.enter(finding)
            # Findings taken over from another run keep their ids, which must not be given out again.
            for name in filter(None, (finding.key, finding.id, finding.was)):
                state.issued[name[0]] = max(state.issued[name[0]], int(name[2:]))
        for echo in self.echoes:
            _credit(state, echo.key, echo.authors)
            known = state.findings[echo.key]
            # A minor entry that no skeptic has seen must not swallow a serious report of the same fault.
            unseen = known.verdict in (Verdict.UNVERIFIED, Verdict.UNJUDGED)
            if unseen and not known.severity.serious and echo.severity.serious:
                state.revise(echo.key, id=known.key, verdict=Verdict.UNJUDGED, severity=echo.severity, round=self.round)


class Ruling(Record):
    key: str
    verdict: Verdict
    severity: Severity
    reason: str
    judge: str = ""
    failed_question: int | None = None
    duplicate_of: str | None = None


class Judged(Event):
    """Ids are given out here, in the order of the rulings."""

    rulings: list[Ruling]

    def apply(self, state: State) -> None:
        for ruling in self.rulings:
            finding, letter = state.findings[ruling.key], ruling.verdict.letter
            name = finding.was if finding.was.startswith(letter) else finding.id
            if not name.startswith(letter):
                state.issued[letter] += 1
                name = numbered(letter, state.issued[letter])
            state.revise(ruling.key, id=name, **ruling.model_dump(exclude={"key", "duplicate_of"}))
            if ruling.duplicate_of:
                _credit(state, ruling.duplicate_of, finding.authors)
                # One cause is one entry, with the sites of every report of it.
                sites = state.findings[ruling.duplicate_of].sites
                places = {site.place for site in sites}
                state.revise(ruling.duplicate_of, sites=sites + [s for s in finding.sites if s.place not in places])


class Decided(Event):
    key: str
    decision: Decision | None
    """None takes a decision back."""

    def apply(self, state: State) -> None:
        state.revise(self.key, decision=self.decision)
        state.decided.add(self.key)


class Labelled(Event):
    labels: dict[str, list[str]]
    """By key. They replace those that the finding had."""

    def apply(self, state: State) -> None:
        for key, labels in self.labels.items():
            state.revise(key, labels=labels)


def _credit(state: State, key: str, authors: list[str]) -> None:
    state.revise(key, authors=list(dict.fromkeys(state.findings[key].authors + authors)))
