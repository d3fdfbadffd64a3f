"""The findings that the loop raises against its own work: red gates, and edited tests."""

from nuke_tui.domain.events.ledger import CandidatesFiled, Judged, Ruling
from nuke_tui.domain.events.quell import CycleChecked, Restated, Tracked
from nuke_tui.domain.findings import Candidate, Disposition, Site, Verdict, numbered
from nuke_tui.domain.quell.ledger import LOOP, Changes, dispose, entries, retrack, track
from nuke_tui.domain.quell.matching import Sighting
from nuke_tui.domain.quell.records import Checkpoint, Claim, Track
from nuke_tui.domain.severity import Severity
from nuke_tui.domain.state import State
from nuke_tui.domain.text import one_line, some


def enter_check(state: State, cycle: int, check: Checkpoint) -> Changes:
    yield CycleChecked(cycle=cycle, check=check)
    yield from _red_gates(state, cycle, check)
    yield from _test_edits(state, cycle, check)


def _red_gates(state: State, cycle: int, check: Checkpoint) -> Changes:
    standing = next((finding for finding in entries(state, "gate") if finding.open), None)
    if check.green:
        if standing:
            yield from dispose(state, standing, Disposition.FIXED, "the gates", f"green in cycle {cycle}")
        return
    title = f"The gates are red: {one_line(some(check.failures, 3), 200)}"
    sites = [Site(path=path, line=1, quote="(edited by a fixer)") for path in check.edited or ["."]]
    if standing:
        yield Restated(key=standing.key, sites=sites, title=title)
        yield retrack(state, standing, evidence=check.output)
        return
    red = Candidate(
        lens="correctness",
        severity=Severity.CRITICAL,
        justification="Nothing is accepted while a gate fails that passed at the start.",
        title=title,
        sites=sites,
        trace=[f"The gates ran after the edits of cycle {cycle}, and failed."],
        fix="Repair or take back the edit that broke them. Do not change what the tests expect.",
        refutation="None: the gates were run.",
    )
    yield from _raise(state, cycle, red, "RED-GATE", Track(origin="gate", evidence=check.output))


def _test_edits(state: State, cycle: int, check: Checkpoint) -> Changes:
    """An edit is allowed as it stands. Another edit of the same file is another question."""
    covered = set()
    for finding in entries(state, "test-edit"):
        edit = check.test_edits.get(finding.path)
        if edit == track(state, finding).evidence and finding.disposition is not Disposition.FIXED:
            covered.add(finding.path)
        elif finding.open and edit:
            covered.add(finding.path)
            yield retrack(state, finding, evidence=edit, claim=_PLEA)
        elif finding.open:
            yield from dispose(state, finding, Disposition.FIXED, LOOP, f"the edit was taken back in cycle {cycle}")
    for path in sorted(check.test_edits.keys() - covered):
        edited = Candidate(
            lens="tests",
            severity=Severity.HIGH,
            justification="Gates that are green because a test changed prove nothing.",
            title=f"TEST-EDITED: a fixer changed what {path} checks",
            sites=[Site(path=path, line=1, quote="(edited by a fixer)")],
            trace=[one_line(check.test_edits[path].partition("\n")[0], 300) or "The file changed."],
            fix="Put the test back as it was, and make the code pass it.",
            refutation="The old expectation may have been wrong, which the adjudicator decides.",
        )
        course = Track(origin="test-edit", evidence=check.test_edits[path], claim=_PLEA)
        yield from _raise(state, cycle, edited, "TEST-EDITED", course)


_PLEA = Claim(kind="wontfix", argument="The test had to change.", by="the fixer")
"""An edit to a test is heard as the claim that it should stay."""


def _raise(state: State, cycle: int, candidate: Candidate, label: str, course: Track) -> Changes:
    key = numbered("C", state.issued["C"] + 1)
    finding = Sighting(LOOP, candidate, "").as_finding(key, cycle).model_copy(update={"labels": [label]})
    yield Tracked(key=key, track=course)
    yield CandidatesFiled(round=cycle, findings=[finding])
    yield Judged(rulings=[Ruling(key=key, verdict=Verdict.CONFIRMED, severity=finding.severity, reason="")])
