"""What a review does to the ledger: new entries, their triage, and those that it closes or brings back."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from nuke_tui.domain.claims import ClaimKind
from nuke_tui.domain.duplicates import words
from nuke_tui.domain.events.ledger import CandidatesFiled, Judged, Labelled, Ruling
from nuke_tui.domain.events.quell import Disposed, Restated, Tracked
from nuke_tui.domain.findings import DUPLICATE_QUESTION, Decision, Disposition, Finding, Site, Verdict, numbered
from nuke_tui.domain.quell.claims import needs_person, ratify
from nuke_tui.domain.quell.ledger import (
    LOOP,
    Changes,
    absent,
    counts,
    dispose,
    entries,
    insisted,
    original,
    proved,
    retrack,
    track,
)
from nuke_tui.domain.quell.matching import Sighting, pair
from nuke_tui.domain.quell.records import DRIFT, Claim, Quell, Track
from nuke_tui.domain.severity import Severity
from nuke_tui.domain.state import State

_CONCURRENCE = {1: "CANDIDATE", 2: "LIKELY", 3: "CONFIRMED"}
# An adjudicator that fails a finding on these questions has not called it untrue.
_AS_CLAIM: dict[int | None, ClaimKind] = {3: "wontfix", 4: "deferred", 5: "wontfix"}


class Place(NamedTuple):
    sites: list[Site]
    touched: bool


def follow(state: State, places: Mapping[str, Place]) -> Changes:
    """Move the entries along with their code."""
    for key, (sites, touched) in places.items():
        finding = state.findings[key]
        if sites != finding.sites:
            yield Restated(key=key, sites=sites)
        if touched != track(state, finding).touched:
            yield retrack(state, finding, touched=touched)


def _meetings(
    state: State, cycle: int, sightings: Sequence[Sighting], apart: Collection[str]
) -> dict[str, list[Finding]]:
    """The reports under the key of the entry that each meets. A report's own key stands for a new entry."""
    # Until it is filed, a report is numbered by its position.
    reports = [one.as_finding(numbered("C", state.issued["C"] + at), cycle) for at, one in enumerate(sightings, 1)]
    known, met = entries(state, "review"), dict[str, list[Finding]]()
    for engine in dict.fromkeys(one.engine for one in sightings):
        own = [report for report in reports if report.authors == [engine]]
        pairs = pair(own, known)
        for at, report in enumerate(own):
            entry = pairs.get(at)
            if entry is None or report.key in apart or _outgrown(state, entry, report):
                known.append(entry := report)
            met.setdefault(entry.key, []).append(report)
    return met


def _outgrown(state: State, entry: Finding, report: Finding) -> bool:
    """A minor entry that was set aside must not swallow a graver report of the same code."""
    if entry.key not in state.findings or report.severity.rank >= track(state, entry).reported.rank:
        return False
    if entry.disposition is Disposition.BELOW_FLOOR:
        return report.severity.at_least(state.part(Quell).terms.floor)
    waived = entry.disposition in (Disposition.WONTFIX, Disposition.DEFERRED)
    return waived and not (entry.decision and entry.decision.person) and report.severity.at_least(Severity.HIGH)


def doubts(state: State, cycle: int, sightings: Sequence[Sighting]) -> list[tuple[Finding, Finding]]:
    """Reports that meet a settled entry in other words, each with that entry. They could be another fault there."""
    floor = state.part(Quell).terms.floor
    return [
        (report, entry)
        for key, reports in _meetings(state, cycle, sightings, ()).items()
        if (entry := state.findings.get(key)) and not original(state, entry).open
        for report in reports
        if report.severity.at_least(floor) or report.lens == DRIFT
        if words(report.title) not in map(words, (entry.title, *track(state, entry).wordings))
    ]


def file_review(state: State, cycle: int, sightings: Sequence[Sighting], apart: Collection[str] = ()) -> Changes:
    """`apart` holds the keys of the doubts that turned out to be other faults."""
    commit = state.part(Quell).check.commit
    for key, reports in _meetings(state, cycle, sightings, apart).items():
        worst = min(reports, key=lambda report: report.severity.rank)
        engines = [report.authors[0] for report in reports]
        if (entry := state.findings.get(key)) is None:
            key = numbered("C", state.issued["C"] + 1)
            entry = worst.model_copy(update={"key": key, "id": key, "authors": engines})
            yield Tracked(key=key, track=Track())
            yield CandidatesFiled(round=cycle, findings=[entry], duplicates=len(reports) - 1)
        elif worst.sites != entry.sites:
            yield Restated(key=key, sites=worst.sites)
        yield retrack(
            state,
            entry,
            reported=min(worst.severity, track(state, entry).reported, key=lambda severity: severity.rank),
            seen=cycle,
            engines=engines,
            wordings=sorted({report.title for report in reports} - {entry.title}),
            commit=commit,
            sites=worst.sites,
            touched=False,
        )


def triage(state: State, rulings: Iterable[Ruling], *, again: bool = False) -> Changes:
    """The adjudicator's word on entries. "Unsure" stays open, and drift is critical whatever anyone says."""
    for ruling in rulings:
        finding, claim = state.findings[ruling.key], None
        if insisted(state, finding) and ruling.verdict is Verdict.REJECTED:
            ruling = ruling.model_copy(update={"verdict": Verdict.UNVERIFIED, "duplicate_of": None})
        if finding.lens == DRIFT:
            ruling = ruling.model_copy(update={"severity": Severity.CRITICAL})
        if ruling.verdict is Verdict.REJECTED:
            ruling, claim = _rejection(state, finding, ruling)
        # An entry that has been known by its id keeps it.
        if not again:
            yield Judged(rulings=[ruling])
        yield retrack(state, finding, twin=ruling.duplicate_of, claim=claim)
        finding = state.findings[ruling.key]
        if ruling.verdict is Verdict.REJECTED:
            yield from dispose(state, finding, Disposition.FALSE_POSITIVE, ruling.judge, ruling.reason)
        elif not counts(state, finding):
            floor = state.part(Quell).terms.floor
            yield from dispose(state, finding, Disposition.BELOW_FLOOR, LOOP, f"the floor is {floor}")
        elif claim and not needs_person(state, finding):
            yield from ratify(state, finding, ruling.judge)


def _rejection(state: State, finding: Finding, ruling: Ruling) -> tuple[Ruling, Claim | None]:
    if ruling.duplicate_of or ruling.failed_question == DUPLICATE_QUESTION:
        twin = state.findings.get(ruling.duplicate_of or "")
        twin = twin and original(state, twin)
        # It may vanish only into an entry that would be treated as seriously.
        if twin and twin.key != finding.key and track(state, twin).origin == "review":
            slighter = twin.disposition is Disposition.BELOW_FLOOR or not counts(state, twin)
            if not (slighter and counts(state, finding)) and (finding.lens != DRIFT or twin.lens == DRIFT):
                return ruling, None
        return ruling.model_copy(update={"verdict": Verdict.UNVERIFIED, "duplicate_of": None}), None
    kind = _AS_CLAIM.get(ruling.failed_question)
    if kind == "deferred" or (kind and ruling.severity.at_least(Severity.HIGH)):
        claim = Claim(kind=kind, argument=ruling.reason, by=ruling.judge)
        return ruling.model_copy(update={"verdict": Verdict.CONFIRMED, "failed_question": None}), claim
    return ruling, None


def bring_back(state: State, cycle: int) -> Changes:
    """A fixed finding that is reported again gets one more try. The second time it is frozen."""
    for finding in entries(state, "review"):
        course, first = track(state, finding), original(state, finding)
        if first.key != finding.key and course.seen == cycle:
            own = track(state, first)
            engines = sorted({*course.engines, *(own.engines if own.seen == cycle else ())})
            yield retrack(
                state, first, seen=cycle, engines=engines, commit=course.commit, sites=first.sites, touched=False
            )
    for finding in entries(state, "review"):
        course = track(state, finding)
        if finding.disposition is Disposition.FIXED and course.seen == cycle:
            yield retrack(state, finding, returns=course.returns + 1, returned=cycle, owed=cycle, disposed=False)
            # With no decision, an entry that was once rejected and then reopened would count as a false positive.
            reopened = Decision(disposition=Disposition.OPEN, by=LOOP, why=f"it came back in cycle {cycle}")
            yield Disposed(key=finding.key, decision=reopened)
            if course.returns:
                yield from dispose(state, finding, Disposition.FROZEN, LOOP, "it was fixed twice and came back twice")
    labels = {finding.key: _labels(track(state, finding)) for finding in entries(state, "review")}
    if changed := {key: marks for key, marks in labels.items() if marks != state.findings[key].labels}:
        yield Labelled(labels=changed)


def _labels(course: Track) -> list[str]:
    return [_CONCURRENCE[min(3, len(course.engines))], *(["re-emerged"] if course.returns else [])]


def dropped(state: State) -> list[Finding]:
    """Open entries that the reviewer left out though their code is as it was. Silence closes nothing."""
    return [
        finding
        for finding in entries(state, "review")
        if finding.open and absent(state, finding) and not insisted(state, finding)
        if not (course := track(state, finding)).touched and not course.claim
        if course.rejudged != state.part(Quell).reviewed
    ]


def close(state: State) -> Changes:
    """Fixed means all three: its code changed, the gates are green, and a fresh review no longer finds it."""
    quell = state.part(Quell)
    if not proved(state):
        return
    for finding in entries(state, "review"):
        if finding.open and absent(state, finding) and track(state, finding).touched:
            yield retrack(state, finding, insisted=insisted(state, finding))
            why = f"its code changed, and the review of cycle {quell.reviewed} no longer finds it"
            yield from dispose(state, finding, Disposition.FIXED, ", ".join(quell.terms.engines), why)
            yield retrack(state, finding, commit=quell.check.commit, sites=finding.sites, touched=False)
