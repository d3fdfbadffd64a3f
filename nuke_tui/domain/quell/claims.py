"""Claims that a finding should not be fixed, and who may decide them."""

from nuke_tui.domain.claims import RATIFIED, is_for_a_person
from nuke_tui.domain.events.ledger import Decided
from nuke_tui.domain.events.quell import FixAttempted
from nuke_tui.domain.events.run import QuestionAnswered
from nuke_tui.domain.findings import Decision, Finding
from nuke_tui.domain.quell.ledger import LOOP, Changes, dispose, insisted, retrack, track
from nuke_tui.domain.quell.records import Assignment, Quell, Work
from nuke_tui.domain.questions import Answer, Question
from nuke_tui.domain.state import State
from nuke_tui.domain.text import one_line


def enter_work(state: State, cycle: int, assignment: Assignment, work: Work) -> Changes:
    """A fixer's claims count only on the findings that it was given, and never against the gates."""
    yield FixAttempted(fixer=assignment.name, work=work)
    for finding in (state.findings[key] for key in assignment.keys):
        if work.diff:
            yield retrack(state, finding, fixer=assignment.name)
        claim, course = work.claims.get(finding.key), track(state, finding)
        if claim and finding.open:
            if course.origin == "gate" or insisted(state, finding):
                yield retrack(state, finding, disputes=course.disputes + 1, owed=cycle)
            else:
                yield retrack(state, finding, claim=claim)


def needs_person(state: State, finding: Finding) -> bool:
    course = track(state, finding)
    return (
        course.claim is not None and course.origin == "review" and is_for_a_person(course.claim.kind, finding.severity)
    )


def claimed(state: State, *, for_person: bool) -> list[Finding]:
    return [
        finding
        for finding in state.findings.values()
        if track(state, finding).claim and finding.open and needs_person(state, finding) == for_person
    ]


def ratify(state: State, finding: Finding, judge: str, reason: str = "") -> Changes:
    claim = track(state, finding).claim
    yield retrack(state, finding, claim=None)
    if claim and not insisted(state, state.findings[finding.key]):
        why = f"{reason} The claim of {claim.by}: {claim.argument}" if reason else claim.argument
        yield from dispose(state, finding, RATIFIED[claim.kind], judge, why)


def refuse(state: State, finding: Finding, cycle: int, judge: str, reason: str) -> Changes:
    course = track(state, finding)
    refusals = [*course.refusals, f"{judge}: {reason}"]
    yield retrack(state, finding, claim=None, refusals=refusals, disputes=course.disputes + 1, owed=cycle)


def question_for(state: State, finding: Finding) -> Question:
    course = track(state, finding)
    assert course.claim
    return Question(
        key=f"{course.claim.kind} {finding.key} {course.claim.by}",
        kind="wontfix",
        title=f"Ratify {course.claim.kind.upper()} on {finding.id} ({finding.severity}): {one_line(finding.title, 90)}",
        body=course.claim.argument,
        finding=finding.key,
    )


def hear_answers(state: State, cycle: int) -> Changes:
    """Carry out a person's answers, and withdraw each question whose finding was settled in another way."""
    for finding in list(state.findings.values()):
        course = track(state, finding)
        if course.claim is None:
            continue
        key = question_for(state, finding).key
        if not finding.open:
            yield retrack(state, finding, claim=None)
            if key in state.questions and key not in state.answers:
                yield QuestionAnswered(key=key, answer=Answer(yes=False, by=LOOP, text=f"it is {finding.disposition}"))
        elif (answer := state.answers.get(key)) and answer.yes:
            yield retrack(state, finding, claim=None)
            why = answer.text or course.claim.argument
            decision = Decision(disposition=RATIFIED[course.claim.kind], by=answer.by, why=why, person=True)
            yield Decided(key=finding.key, decision=decision)
        elif answer:
            refusal = f"{answer.by}, a person, refused {course.claim.kind}. {answer.text}".strip()
            yield retrack(state, finding, claim=None, insisted=True, owed=cycle, refusals=[*course.refusals, refusal])


def route(state: State, finding: Finding) -> str:
    """Where a deferred finding goes next."""
    if finding.lens in ("security", "ai"):
        return "security"
    faulty = finding.lens in ("correctness", "errors", "performance", "drift")
    return "bug" if faulty else "feature" if state.part(Quell).terms.profile == "refactor" else "follow-up"
