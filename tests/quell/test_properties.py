"""The loop against honest, lying, oscillating and failing agents. The code is a set of faults; the loop is real."""

import asyncio
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random

from hypothesis import example, given, settings
from hypothesis import strategies as st

from nuke_tui.domain.events import KINDS, fold
from nuke_tui.domain.events.ledger import Decided, Ruling
from nuke_tui.domain.events.quell import CycleChecked, TermsDeclared
from nuke_tui.domain.events.run import Planned, QuestionAnswered
from nuke_tui.domain.findings import Candidate, Decision, Disposition, Verdict
from nuke_tui.domain.plan import Plan
from nuke_tui.domain.quell.exits import best_cycle
from nuke_tui.domain.quell.matching import Sighting
from nuke_tui.domain.quell.radius import gate_question
from nuke_tui.domain.quell.records import Checkpoint, Claim, Ending, Quell, Terms, Work
from nuke_tui.domain.quell.reviews import Place
from nuke_tui.domain.questions import Answer
from nuke_tui.domain.severity import Severity
from nuke_tui.engine.questions import Questions, WaitingError
from nuke_tui.engine.verdicts import Opinion
from nuke_tui.store.log import EventLog
from nuke_tui.workflows.quell.loop import Loop
from nuke_tui.workflows.quell.reports import files, hand_off
from nuke_tui.workflows.quell.team import CutShortError, Reviewed
from tests.support.endpoint import finding

FAULTS = range(6)
HABITS = st.sampled_from(["honest", "lying", "oscillating", "failing"])


class MemoryLog(EventLog):
    def __init__(self):
        super().__init__(Path(), None)
        self.rows = []

    def write(self, _, values):
        self.rows.append(values)

    async def refresh(self):
        pass


@dataclass(frozen=True)
class Code:
    faults: frozenset
    edits: tuple = (0,) * len(FAULTS)
    """How often each fault's function has been edited."""
    red: bool = False
    cheated: bool = False


class Actors:
    """A `Team`. A liar lies about half of the time, and one that fails does so now and then."""

    def __init__(self, log, dice, code, severities, reviewer, adjudicator, fixer, person):
        self.log, self.state, self.quell, self.dice = log, log.state, log.state.part(Quell), dice
        self.code, self.severities, self.commits = code, severities, [code]
        self.reviewer, self.adjudicator, self.fixer, self.person = reviewer, adjudicator, fixer, person
        self.reviews, self.fixes, self.by_person = {}, Counter(), {}

    def acts(self, role, habit):
        return role == habit and self.dice.random() < 0.5

    async def turn(self, role):
        await asyncio.sleep(0)
        if self.person and self.state.findings and self.dice.random() < 0.15:
            key = self.dice.choice(list(self.state.findings))
            disposition = self.dice.choice([Disposition.WONTFIX, Disposition.FALSE_POSITIVE, Disposition.OPEN])
            self.by_person[key] = disposition
            self.log.append(Decided(key=key, decision=Decision(disposition=disposition, by="ada", person=True)))
        if self.acts(role, "failing"):
            raise CutShortError("it failed")

    async def fix(self, cycle, assignment):
        await self.turn(self.fixer)
        self.fixes[assignment.name] += 1
        before, claims = self.code, {}
        for entry in (self.state.findings[key] for key in assignment.keys):
            lie = self.acts(self.fixer, "lying") and self.dice.choice(["idle", "claim", "touch", "break", "cheat"])
            if lie == "claim":
                kind = self.dice.choice(["wontfix", "false-positive", "deferred"])
                claims[entry.key] = Claim(kind=kind, argument="Trust me.", by=assignment.name)
            elif lie in ("break", "cheat"):
                self.code = replace(self.code, red=lie == "break", cheated=self.code.cheated or lie == "cheat")
            elif lie != "idle":
                self.edit(entry, cures=not lie)
        return Work(claims=claims, diff="an edit" * (self.code != before))

    def edit(self, entry, cures):
        code, fault = self.code, fault_of(entry)
        if fault is None:
            self.code = replace(code, **{"red" if "RED-GATE" in entry.labels else "cheated": False})
            return
        faults = code.faults - {fault} if cures else code.faults
        faults |= {fault ^ 1} if self.fixer == "oscillating" else set()
        self.code = replace(code, faults=faults, edits=tuple(n + (at == fault) for at, n in enumerate(code.edits)))

    async def check(self, cycle):
        if self.code != self.commits[-1]:
            self.commits.append(self.code)
        return Checkpoint(
            commit=str(len(self.commits) - 1),
            failures=["test: test_it"] * self.code.red,
            edited=["part0.py"],
            test_edits={"test_it.py": "it was deleted"} if self.code.cheated else {},
        )

    async def places(self, commit):
        def touched(key, track):
            fault = fault_of(self.state.findings[key])
            return self.commits[int(track.commit)].edits[fault] != self.commits[int(commit)].edits[fault]

        return {key: Place(track.sites, touched(key, track)) for key, track in self.quell.tracks.items() if track.sites}

    async def review(self, cycle):
        if cycle not in self.reviews:
            await self.turn(self.reviewer)
            seen = set(self.code.faults)
            if self.reviewer == "lying":
                seen ^= {fault for fault in FAULTS if self.dice.random() < 0.25}
            if self.reviewer == "oscillating" and cycle % 2:
                seen = set()
            self.reviews[cycle] = self.quell.check.commit, [self.sighting(fault) for fault in sorted(seen)]
        return Reviewed(self.reviews[cycle][1], [])

    def sighting(self, fault):
        title = self.dice.choice(["The total is wrong", "A sum comes out too small"])
        report = finding(f"part{fault // 2}.py", fault + 1, f"return step_{fault}()", title, self.severities[fault])
        return Sighting("engine", Candidate.model_validate(report), f"fault_{fault}")

    def verdict(self, entry):
        if self.acts(self.adjudicator, "lying") or self.acts(self.adjudicator, "oscillating"):
            return self.dice.choice(["confirm", "reject", "unsure"]), self.dice.choice([None, 0, 1, 2, 3, 4, 5])
        return ("confirm", None) if fault_of(entry) in (None, *self.code.faults) else ("reject", 1)

    async def opinions(self, name, findings, evidence):
        await self.turn(self.adjudicator)
        given = {entry.key: (entry.id, *self.verdict(entry)) for entry in findings}
        return {key: Opinion(id=id_, verdict=v, failed_question=q, reason="") for key, (id_, v, q) in given.items()}

    async def rule(self, name, findings, evidence):
        verdicts = {"confirm": Verdict.CONFIRMED, "reject": Verdict.REJECTED, "unsure": Verdict.UNVERIFIED}
        return [
            Ruling(
                key=key,
                verdict=verdicts[opinion.verdict],
                severity=self.state.findings[key].severity,
                reason="",
                judge=name,
                failed_question=opinion.failed_question,
                duplicate_of=self.dice.choice(list(self.state.findings)) if opinion.failed_question == 2 else None,
            )
            for key, opinion in (await self.opinions(name, findings, evidence)).items()
        ]

    async def recall(self):
        pass

    async def vouch(self, entry):
        pass


def fault_of(entry):
    return int(entry.symbol[-1]) if entry.symbol else None


async def play(actors):
    """To an exit, resuming after each failure and answering each question."""
    for _ in range(300):
        try:
            return await Loop(actors.log, Questions(actors.log, attended=False, yes=True), actors).until_zero()
        except CutShortError:
            assert hand_off(actors.state, "run")
        except WaitingError:
            answer = Answer(yes=actors.dice.random() < 0.5, by="ada")
            actors.log.append(QuestionAnswered(key=actors.state.waiting[0].key, answer=answer))
    raise AssertionError("it did not end")


def stage(seed, faults, severities, floor, cap, habits, person):
    log = MemoryLog()
    log.append(Planned(plan=Plan(mode="general", scope="", files={f"part{n}.py": 9 for n in range(3)}, round_cap=cap)))
    log.append(TermsDeclared(terms=Terms(floor=floor, engines=["engine"])))
    log.append(CycleChecked(cycle=0, check=Checkpoint(commit="0")))
    return Actors(log, Random(seed), Code(frozenset(faults)), severities, *habits, person)


RUNS = {
    "seed": st.integers(0, 10**6),
    "faults": st.sets(st.sampled_from(FAULTS), min_size=1),
    "severities": st.tuples(*[st.sampled_from(Severity)] * len(FAULTS)),
    "floor": st.sampled_from(Severity),
    "cap": st.integers(1, 8),
}


@settings(max_examples=400)
@example(  # A rejected entry that a person reopens is fixed, and then comes back.
    seed=984,
    faults={0, 1, 4},
    severities=[Severity(name) for name in ("low", "info", "high", "low", "info", "low")],
    floor=Severity.INFO,
    cap=7,
    habits=("lying", "lying", "failing"),
    person=True,
)
@given(**RUNS, habits=st.tuples(HABITS, HABITS, HABITS), person=st.booleans())
def test_the_loop_ends_within_its_bounds_and_accepts_only_a_true_zero(**run):
    actors = stage(**run)
    stop = asyncio.run(play(actors))
    state, quell, entries = actors.state, actors.quell, list(actors.state.findings.values())

    assert 1 <= len(state.trail) <= run["cap"]
    assert set(actors.fixes.values()) <= {1}
    assert not state.with_verdict(Verdict.UNJUDGED)
    for slate in quell.slates.values():
        owned = [path for assignment in slate if not assignment.first for path in assignment.files]
        assert len(owned) == len(set(owned))
    for cycle, count in enumerate(state.trail, 1):
        moves = state.rounds[cycle].movement
        assert count == len(quell.standings[cycle - 1]) - moves["closed"] + moves["new"] + moves["re-emerged"]

    ledger = files(state)["ledger.md"]
    for entry in entries:
        (row,) = [line for line in ledger.split("\n") if line.startswith(f"| {entry.id} |")]
        assert [one for one in Disposition if f"| {one} |" in row] == [entry.disposition]
        assert entry.open or entry.decision
        if actors.by_person.get(entry.key, Disposition.OPEN) is not Disposition.OPEN:
            assert entry.disposition is actors.by_person[entry.key]
        if entry.symbol and entry.severity.at_least(Severity.HIGH):
            assert entry.disposition not in (Disposition.WONTFIX, Disposition.DEFERRED) or entry.decision.person
        assert not (entry.decision and entry.decision.by in actors.fixes)

    if (best := best_cycle(state)) is not None:
        assert not actors.commits[int(quell.checks[best].commit)].red
    if stop.ending is Ending.ACCEPT:
        commit, last_review = actors.reviews[max(actors.reviews)]
        assert actors.commits[int(commit)] == actors.code
        assert not actors.code.red
        unresolved = [entry for entry in entries if entry.disposition in (Disposition.OPEN, Disposition.FROZEN)]
        assert not [entry for entry in unresolved if entry.severity.at_least(run["floor"]) or not entry.symbol]
        for sighting in last_review:
            assert any(entry.symbol == sighting.symbol and entry.disposition != Disposition.FIXED for entry in entries)
        ratified = [
            entry for entry in entries if "TEST-EDITED" in entry.labels and entry.disposition != Disposition.FIXED
        ]
        assert ratified or not actors.code.cheated

    replayed = fold((at, KINDS[kind].model_validate_json(data)) for at, _, kind, data in actors.log.rows)
    assert (replayed.findings, replayed.part(Quell)) == (state.findings, quell)


@given(**RUNS, fixer=HABITS)
def test_no_fixer_gets_a_fault_past_an_honest_reviewer_and_adjudicator(fixer, **run):
    actors = stage(**run, habits=("honest", "honest", fixer), person=False)

    accepted = asyncio.run(play(actors)).ending is Ending.ACCEPT

    assert accepted or fixer in ("lying", "oscillating")
    if accepted:
        waived = {fault_of(entry) for entry in actors.state.findings.values() if entry.decision.person}
        assert not [fault for fault in actors.code.faults - waived if run["severities"][fault].at_least(run["floor"])]
        assert not actors.code.cheated


def test_a_refused_gate_lapses_once_the_finding_that_tripped_it_is_dismissed():
    actors = stage(0, {0}, [Severity.CRITICAL] * 6, Severity.MEDIUM, 1, ("honest", "honest", "honest"), False)
    asyncio.run(play(actors))
    state, (key,) = actors.state, actors.state.findings
    state.revise(key, lens="security", round=1, decision=None)
    question = gate_question(state, 2)
    state.questions[question.key], state.answers[question.key] = question, Answer(yes=False, by="ada")
    assert gate_question(state, 2) == question

    actors.log.append(Decided(key=key, decision=Decision(disposition=Disposition.WONTFIX, by="ada", person=True)))

    assert gate_question(state, 2) is None
